// All that a program linked with -luncoil may count on, in one run.
//
// CHECK:      a constructor caught 1
// CHECK-NEXT: active: yes
// CHECK-NEXT: call: personality psabi psabi, stop psabi, trace psabi
// CHECK-NEXT: signal: personality psabi psabi, stop psabi, trace psabi
// CHECK-NEXT: ~thrower
// CHECK-NEXT: C cleanup
// CHECK-NEXT: rethrowing
// CHECK-NEXT: caught 2
// CHECK-NEXT: ~exiting
// CHECK-NEXT: C cleanup
// CHECK-NEXT: ~outermost
// CHECK-NEXT: exited
// CHECK-NEXT: ~waiting
// CHECK-NEXT: C cleanup
// CHECK-NEXT: ~outermost
// CHECK-NEXT: cancelled
// CHECK-NEXT: backtrace reaches main's caller: yes

#include <execinfo.h>
#include <uncoil.h>

#include "cfa-probe.h"
#include "ending-threads.h"

extern "C" void through_c(void (*callee)());

__attribute__((constructor)) static void throw_early() {
  try {
    throw 1;
  } catch (int value) {
    printf("a constructor caught %d\n", value);
  }
}

static void fail() {
  Noisy local{"thrower"};
  throw 2;
}

static void throw_and_rethrow() {
  try {
    try {
      through_c(fail);
    } catch (...) {
      puts("rethrowing");
      throw;
    }
  } catch (int value) {
    printf("caught %d\n", value);
  }
}

int main() {
  printf("active: %s\n", uncoil_is_active() ? "yes" : "no");
  probe("call");
  probe_interrupted("signal");
  throw_and_rethrow();
  run_thread([] { through_c(exit_thread); }, false);
  run_thread([] { through_c(wait_to_be_cancelled); }, true);

  void *addresses[2];
  const bool reached = backtrace(addresses, 2) == 2 && addresses[1] == __builtin_return_address(0);
  printf("backtrace reaches main's caller: %s\n", reached ? "yes" : "no");
}
