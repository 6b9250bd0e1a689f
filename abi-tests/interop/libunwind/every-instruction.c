// A profiler's signal may come at any instruction of a walk. Its own walk gets through to main, unless
// it interrupts the last few instructions of unw_resume; it never crashes or invents a frame.
//
// REQUIRES: x86_64
// RUN: %support/build-stepper %t.stepper.o
// RUN: %compile -O2 %s %t.stepper.o %link_ours -L%build -luncoil -o %t && %on_ours %t

#include "Inputs/unw.h"
#include "single-step.h"

enum { CAPACITY = 64 };

static void *return_from_main;
static int cut_short;

static void sample(ucontext_t *context, enum step_event event) {
  (void)event;
  void *addresses[CAPACITY];
  const int count = unw_backtrace2(addresses, CAPACITY, context, 1);
  unw_cursor_t cursor;
  REQUIRE(unw_init_local2(&cursor, context, 1) == 0);
  int reaches_main = 0;
  for (int i = 0; i < count; i++) {
    REQUIRE(register_of(&cursor, IP) == (uint64_t)addresses[i]);
    REQUIRE(unw_step(&cursor) == (i + 1 < count));
    reaches_main |= addresses[i] == return_from_main;
  }
  REQUIRE(reaches_main || count == 1);
  cut_short += !reaches_main;
}

static void walk_and_resume(void) {
  ucontext_t context;
  unw_cursor_t cursor;
  REQUIRE(unw_backtrace((void *[CAPACITY]){0}, CAPACITY) > 3);
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == 0 && unw_step(&cursor) == 1);
  unw_resume(&cursor);
  _exit(1);
}

int main(void) {
  return_from_main = __builtin_return_address(0);
  single_step_begin(sample);
  void (*volatile const may_return)(void) = walk_and_resume;
  may_return();
  REQUIRE(single_step_end() > 1000 && cut_short < 30);
}
