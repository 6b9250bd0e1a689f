// On a fiber, large frames cost no system call once they have been walked: by a throw, even with
// frame pointers, or by a backtrace, even one that its caller cut short.
//
// REQUIRES: strace
// RUN: %cxx -O1 -fno-omit-frame-pointer %s -o %t
// RUN: %unwound strace -o %t.log -E LD_PRELOAD=%dropin %t && FileCheck %s < %t.log
// RUN: %cxx -O1 -fomit-frame-pointer %s -o %t
// RUN: strace -o %t.log -E LD_PRELOAD=%dropin %t trace && FileCheck %s < %t.log
// RUN: strace -o %t.log -E LD_PRELOAD=%dropin %t fill array && FileCheck %s < %t.log
// CHECK:      write(-1, "begin"
// CHECK-NOT:  futex
// CHECK:      write(-1, "end"
#include <execinfo.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

static bool traces, fills_array;

static _Unwind_Reason_Code count_down(_Unwind_Context *, void *left) {
  return --*static_cast<int *>(left) > 0 ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

[[gnu::noinline]] static void descend(int depth) {
  volatile char frame[9000];
  int left = 4;
  frame[0] = 0;
  if (depth > 0)
    descend(depth - 1);
  else if (void *addresses[4]; fills_array)
    backtrace(addresses, 4);
  else if (traces)
    _Unwind_Backtrace(count_down, &left);
  else
    throw 1;
  frame[1] = frame[0];
}

static void twice() {
  for (int round = 0; round < 3; round++) {
    if (round == 2)
      write(-1, "begin", 5);
    try {
      descend(6);
    } catch (int) {
    }
  }
  write(-1, "end", 3);
}

int main(int argc, char **) {
  static char stack[1 << 17];
  ucontext_t fiber, back;
  traces = argc > 1;
  fills_array = argc > 2;
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &back;
  makecontext(&fiber, twice, 0);
  return swapcontext(&back, &fiber);
}
