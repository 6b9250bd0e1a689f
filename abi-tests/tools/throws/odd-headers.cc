// Neither the recorder nor the kept traces trust an exception: its type may have been unloaded, its
// header may have another runtime's layout, and it may have no header at all.
//
// RUN: echo 'enum class Status { bad }; extern "C" void start() { throw Status::bad; }' | \
// RUN:   %cxx -O2 -shared -fPIC -xc++ - -o %t.so
// RUN: %cxx -O1 %include %s -ldl -o %t
// RUN: %throws --json -o %t.json %t %t.so && %sites %t.json | FileCheck %s
// RUN: env UNCOIL_LOG=1 LD_PRELOAD=%dropin %t %t.so
// CHECK:      2 C++ exception of unknown type, thrown
// CHECK-NEXT: 2 Padded, thrown
// CHECK-NEXT: 1 Shifted, thrown
// CHECK-NEXT: 1 Status, thrown start
// CHECK-NEXT: 1 Status, rethrown
// CHECK-NEXT: total 7
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unwind.h>

#include <typeinfo>

#include <uncoil/throws.h>

#include "require.h"

#pragma weak uncoil_keep_throw_traces
#pragma weak uncoil_throw_trace_of

constexpr uint64_t kGnu = 0x474e5543432b2b00, kLlvm = 0x434c4e47432b2b00, kDependent = 1;
struct Padded {};
struct Shifted {};

struct Thrown {
  const void *words[16];
  _Unwind_Exception unwind;
  int object;
  const void *&before(int count) {
    return words[16 - count];
  }
};

// A thread of its own has no frame with a personality, which would need a real header.
static void raise_alone(_Unwind_Exception *exception, uint64_t its_class) {
  exception->exception_class = its_class;
  pthread_t thread;
  const auto body = [](void *thrown) {
    return reinterpret_cast<void *>(
        _Unwind_RaiseException(static_cast<_Unwind_Exception *>(thrown)));
  };
  void *result;
  REQUIRE(pthread_create(&thread, nullptr, body, exception) == 0);
  REQUIRE(pthread_join(thread, &result) == 0 &&
          result == reinterpret_cast<void *>(_URC_END_OF_STACK));
}

static void destroy(void *) {}

static void load(const char *path) {
  void *plugin = dlopen(path, RTLD_NOW);
  try {
    reinterpret_cast<void (*)()>(dlsym(plugin, "start"))();
  } catch (...) {
    dlclose(plugin);
    throw;
  }
}

int main(int, char **argv) {
  REQUIRE(uncoil_keep_throw_traces());
  try {
    load(argv[1]);
  } catch (...) {
  }

  // libc++abi 9 has each field one word further from the end.
  static Thrown padded, padded_again;
  void *address;
  padded.before(11) = &typeid(Padded);
  padded.before(10) = reinterpret_cast<void *>(destroy);
  raise_alone(&padded.unwind, kLlvm);
  REQUIRE(uncoil_throw_trace_of(&padded.object, &address, 1) == 1);
  REQUIRE(padded.before(9) == nullptr && padded.before(11) == &typeid(Padded));
  padded_again.before(12) = &padded.object;
  padded_again.before(11) = &typeid(Padded);
  raise_alone(&padded_again.unwind, kLlvm | kDependent);

  // libcxxrt has libstdc++'s class, but keeps a rethrown object where libc++abi does.
  static Thrown first, again;
  first.before(10) = &typeid(Shifted);
  first.unwind.exception_class = kGnu;
  again.before(11) = &first.object;
  raise_alone(&again.unwind, kGnu | kDependent);

  static Thrown junk;
  for (const void *&word : junk.words)
    word = &junk.words[3];
  raise_alone(&junk.unwind, kGnu);
  REQUIRE(junk.before(9) == &junk.words[3]);

  constexpr size_t kHalf = 1 << 16;
  char *pages = static_cast<char *>(
      mmap(nullptr, 2 * kHalf, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages, kHalf, PROT_NONE) == 0);
  raise_alone(reinterpret_cast<_Unwind_Exception *>(pages + kHalf), kGnu);
}
