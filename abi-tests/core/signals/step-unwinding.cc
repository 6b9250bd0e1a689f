// A signal may come at any instruction of a throw, a rethrow or a cancellation. Its handler may
// overwrite all below the red zone, and gets an exact backtrace; every pad gets its registers.
//
// RUN: %support/build-stepper %t.stepper.o
// RUN: %cxx -O2 -fnon-call-exceptions %include %s %t.stepper.o %with_dropin -o %t
// RUN: %t | FileCheck %s --check-prefixes=CHECK,ALL
//
// The handler's backtraces fill the cache, so the plain route needs a run of its own.
// RUN: %unwound LD_BIND_NOW=1 UNCOIL_CACHE=off %t first-only | FileCheck %s

// CHECK:    throw: 1 cleanups, 2 landings
// ALL-NEXT: rethrow: 2 cleanups, {{[34]}} landings
// ALL-NEXT: throw from a handler: 2 cleanups, 3 landings
// ALL-NEXT: cancellation: 2 cleanups, {{[45]}} landings

#include "Inputs/unwinds.h"

static void report(const char *title, int cleanups_run) {
  printf("%s: %d cleanups, %ld landings\n", title, cleanups_run, call_model_landings);
  call_model_landings = 0;
}

int main(int argc, char **) {
  step_observer *const model = check_against_call_model;
  throw_on_faults();
  report("throw", step_through_throw(model, [] { frame_with_cleanup(2, throw_now); }));
  if (argc > 1)
    return 0;
  report("rethrow", step_through_throw(model, [] { frame_that_rethrows(2, throw_now); }));
  report("throw from a handler", step_through_throw(model, [] { frame_with_cleanup(2, fault); }));
  report("cancellation", step_through_cancellation(model));
}
