// At each instruction of registering and deregistering, with the writers' lock held and the index
// half changed, a handler gets an exact backtrace through other generated code. The same holds in
// dlopen and dlclose, through another plugin.
//
// RUN: %support/build-stepper %t.stepper.o
// RUN: %plugin -o %t.so && cp %t.so %t.other.so
// RUN: %cxx -O2 %include %s %t.stepper.o %with_dropin -Wl,-z,now -o %t
// RUN: %t %t.so %t.other.so | FileCheck %s

// CHECK:      registration: {{[1-9][0-9]{3,} }}steps
// CHECK-NEXT: loading: {{[1-9][0-9]{3,} }}steps

#include <stdio.h>
#include <unwind.h>

#include "Inputs/other-code.h"
#include "single-step.h"

static Generated neighbours[4];
static const char *other_path;

// A cached site would spare the backtrace its search of the index.
static void check_index_too(ucontext_t *context, step_event event) {
  char *start = reinterpret_cast<char *>(generated->call);
  REQUIRE(_Unwind_FindEnclosingFunction(start + 2) == start);
  check_against_call_model(context, event);
}

static void register_neighbours() {
  single_step_begin(check_index_too);
  for (Generated &each : neighbours)
    each.define();
  for (Generated &each : neighbours)
    each.forget();
  printf("registration: %ld steps\n", single_step_end());
}

static void load_another_plugin() {
  single_step_begin(check_against_call_model);
  { const Plugin other(other_path); }
  printf("loading: %ld steps\n", single_step_end());
}

int main(int, char **argv) {
  plugin = new Plugin(argv[1]);
  other_path = argv[2];
  generated = new Generated;
  generated->define();
  catch_through_other_code(register_neighbours);
  catch_through_other_code(load_another_plugin);
}
