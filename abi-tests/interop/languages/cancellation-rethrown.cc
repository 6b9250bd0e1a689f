// libstdc++ lets handlers see a forced unwind and pass it on. The main thread may exit too.
//
// RUN: env TEST_COMPILERS=g++ %each_toolchain
// CHECK:      ~waiting
// CHECK-NEXT: seen by type
// CHECK-NEXT: seen by catch-all
// CHECK-NEXT: ~outermost
// CHECK-NEXT: cancelled
// CHECK-NEXT: ~exiting
// CHECK-NEXT: ~main

#include <cxxabi.h>

#include "Inputs/rounds.h"
#include "ending-threads.h"

static void watch_cancellation() {
  try {
    try {
      wait_to_be_cancelled();
    } catch (abi::__forced_unwind &) {
      puts("seen by type");
      throw;
    }
  } catch (...) {
    puts("seen by catch-all");
    throw;
  }
}

int main() {
  Noisy local{"main"};
  in_rounds([] { run_thread(watch_cancellation, true); });
  exit_thread();
}
