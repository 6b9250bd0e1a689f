// With -fnon-call-exceptions, the faulting frame itself has cleanups and handlers. Only GCC makes
// tables for that; signal-handler.cc covers what clang can do.
//
// RUN: env TEST_COMPILERS=g++ EXTRA_FLAG=-fnon-call-exceptions %each_toolchain
// CHECK:      ~beside the load
// CHECK-NEXT: caught signal 11
// CHECK-NEXT: ~beside the division
// CHECK-NEXT: caught signal 8
// CHECK-NEXT: ~beside the load
// CHECK-NEXT: caught signal 11
// CHECK-NEXT: ~beside the division
// CHECK-NEXT: caught signal 8

#include "Inputs/rounds.h"
#include "Inputs/throwing-handler.h"
#include "noisy.h"

static int *volatile nowhere;
static volatile int zero, result = 7;

__attribute__((noinline)) static void divide() {
  Noisy local{"beside the division"};
  result = result / zero;
}

static void fault(int flags) {
  throw_on_signal(SIGSEGV, flags);
  throw_on_signal(SIGFPE, flags);
  try {
    Noisy local{"beside the load"};
    result = *nowhere;
  } catch (int number) {
    printf("caught signal %d\n", number);
  }
  try {
    divide();
  } catch (int number) {
    printf("caught signal %d\n", number);
  }
}

static void scenario() {
  fault(0);
  fault(SA_ONSTACK);
}

int main() {
  in_rounds(scenario);
}
