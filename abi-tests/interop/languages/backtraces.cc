// The ABI's backtrace and uncoil's own both give the return addresses that the compiler knows.
//
// RUN: %each_toolchain
// CHECK:      _Unwind_Backtrace: 6 of 6
// CHECK-NEXT: uncoil_backtrace: 6 of 6

#include <alloca.h>
#include <dlfcn.h>
#include <unwind.h>

#include "Inputs/rounds.h"

enum { DEPTH = 6, CAPACITY = 32 };

static void *expected[DEPTH];
static void *found[CAPACITY];
static int found_count;

// The first two addresses are in show() and in the innermost descend().
static void compare(const char *name) {
  int same = 0;
  for (int i = 0; i < DEPTH && i + 2 < found_count; i++)
    same += found[i + 2] == expected[i];
  printf("%s: %d of %d\n", name, same, DEPTH);
}

static _Unwind_Reason_Code record(_Unwind_Context *context, void *) {
  found[found_count++] = reinterpret_cast<void *>(_Unwind_GetIP(context));
  return found_count < CAPACITY ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((noinline)) static void show() {
  found_count = 0;
  _Unwind_Backtrace(record, nullptr);
  compare("_Unwind_Backtrace");

  const auto own = reinterpret_cast<int (*)(void **, int)>(dlsym(RTLD_DEFAULT, "uncoil_backtrace"));
  found_count = own(found, CAPACITY);
  compare("uncoil_backtrace");
}

static volatile size_t unknown = 24;

// Frames that are found from %rbp alternate with frames that, when optimised, are found from %rsp.
template <int level> __attribute__((noinline)) static void descend() {
  volatile char fixed[level * 40 + 1];
  volatile char *bytes = fixed;
  if constexpr (level % 2 == 1)
    bytes = static_cast<char *>(alloca(unknown));
  expected[level] = __builtin_return_address(0);
  if constexpr (level == 0)
    show();
  else
    descend<level - 1>();
  bytes[0] = 0;
}

static void scenario() {
  descend<DEPTH - 1>();
  // The proof that uncoil did the work counts throws.
  try {
    throw 0;
  } catch (int) {
  }
}

int main() {
  in_rounds(scenario);
}
