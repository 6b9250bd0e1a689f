// The two phases, _Unwind_RaiseException and _Unwind_Resume.
#include "../harness/harness.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>

static _Unwind_Action watched_phase;

static void say_visits_in_phase(const struct visit *visit) {
  if (visit->actions & watched_phase)
    say("%s", visit->frame->name);
}

static void watch_phase(_Unwind_Action phase) {
  watched_phase = phase;
  script.on_personality = say_visits_in_phase;
}

// psABI 6.2.1: Phase 1 asks each personality, from the innermost frame to the first handler.
TEST(search_goes_outward) {
  watch_phase(_UA_SEARCH_PHASE);
  middle.role = CATCHES;
  run(raise_exception);
  // CHECK: inner
  // CHECK: middle
}

// psABI 6.2.1: Phase 2 starts again at the innermost frame, and ends at the handler's.
TEST(cleanup_starts_again) {
  watch_phase(_UA_CLEANUP_PHASE);
  middle.role = CATCHES;
  run(raise_exception);
  // CHECK: inner
  // CHECK: middle
}

// psABI 6.2.1: If phase 1 finds no handler, phase 2 does not begin.
TEST(no_cleanup_without_handler) {
  script.narrate = true;
  inner.role = middle.role = outer.role = CLEANS_UP;
  run(raise_exception);
  // CHECK: inner: SEARCH_PHASE
  // CHECK: middle: SEARCH_PHASE
  // CHECK: outer: SEARCH_PHASE
  // CHECK: returned {{.*}}
}

// psABI 6.2.1: Phase 1 passes over all cleanups at once, and is not repeated after them.
TEST(cleanups_do_not_stop_search) {
  script.narrate = true;
  inner.role = middle.role = CLEANS_UP;
  run(raise_exception);
  // CHECK: inner: SEARCH_PHASE
  // CHECK: middle: SEARCH_PHASE
  // CHECK: outer: SEARCH_PHASE
  // CHECK: inner: CLEANUP_PHASE
  // CHECK: inner: landing pad
  // CHECK: middle: CLEANUP_PHASE
  // CHECK: middle: landing pad
  // CHECK: outer: CLEANUP_PHASE{{.*}}
  // CHECK: outer: landing pad
}

static void rethrow_from_inner(struct frame *frame) {
  if (frame == &inner) {
    script.narrate = true;
    raise_exception();
  }
}

// psABI 6.2.3: A handler rethrows with RaiseException on the same object, and phase 1 starts anew.
TEST(rethrow_searches_again) {
  script.on_landing = rethrow_from_inner;
  inner.role = middle.role = CATCHES;
  run(raise_exception);
  // CHECK: middle: SEARCH_PHASE
  // CHECK: middle: CLEANUP_PHASE{{.*}}
  // CHECK: middle: landing pad
}

// psABI 6.2.3: RaiseException does not return when there is a handler.
TEST(raise_does_not_return) {
  run(raise_exception);
  say("outer %s", outer.has_landed ? "caught it" : "did not catch it");
  // CHECK: outer caught it
}

// psABI 6.2.3: With no handler, RaiseException returns END_OF_STACK.
TEST(no_handler_is_end_of_stack) {
  outer.role = PASSES;
  run(raise_exception);
  // CHECK: returned END_OF_STACK
}

// psABI 6.2.3: An error in phase 1 makes RaiseException return FATAL_PHASE1_ERROR.
TEST(search_error_is_returned) {
  middle.search_answer = _URC_FATAL_PHASE1_ERROR;
  run(raise_exception);
  // CHECK: returned FATAL_PHASE1_ERROR
}

static void raise_and_compare_stack(void) {
  static char before[512];
  const void *stack = (const void *)inner.sp;
  const size_t size = outer.cfa - inner.sp;
  memcpy(before, stack, size);
  _Unwind_RaiseException(thrown);
  say("the stack is %s", memcmp(before, stack, size) == 0 ? "as it was" : "changed");
}

// psABI 6.2.3: When phase 1 fails, either way, the stack is as it was.
TEST(failed_search_leaves_stack) {
  inner.role = outer.role = CLEANS_UP;
  run(raise_and_compare_stack);
  // CHECK: the stack is as it was
  outer.search_answer = _URC_FATAL_PHASE1_ERROR;
  run(raise_and_compare_stack);
  // CHECK: the stack is as it was
}

// psABI 6.2.3: An error in phase 2 makes RaiseException return FATAL_PHASE2_ERROR.
TEST(cleanup_error_is_returned) {
  middle.cleanup_answer = _URC_FATAL_PHASE2_ERROR;
  run(raise_exception);
  // CHECK: returned FATAL_PHASE2_ERROR
}

// psABI 6.2.3, 6.2.6: What if the handler's personality declines in phase 2?
// That is an unexpected error, to be returned; or it is forbidden, and anything may follow.
READING(handler_declines) {
  outer.cleanup_answer = _URC_CONTINUE_UNWIND;
  run(raise_exception);
}

// psABI 6.2.3: Resume carries on after a cleanup, and does not return.
TEST(resume_continues) {
  inner.role = middle.role = CLEANS_UP;
  run(raise_exception);
  say_landing(&middle);
  say_landing(&outer);
  // CHECK: middle landed intact
  // CHECK: outer landed intact
}

static int revisits;

static void count_revisits(const struct visit *visit) {
  revisits += visit->frame->has_landed;
}

// psABI 6.2.3: Does Resume call the personality of the frame that called it?
// The text says only that unwinding proceeds.
READING(resume_revisits_frame) {
  revisits = 0;
  script.on_personality = count_revisits;
  inner.role = CLEANS_UP;
  run(raise_exception);
  say("%s", revisits > 0 ? "yes" : "no");
}

static size_t memory_in_use(void) {
  FILE *file = fopen("/proc/self/statm", "r");
  size_t pages = 0;
  need(file != NULL && fscanf(file, "%zu", &pages) == 1, "/proc/self/statm");
  fclose(file);
  return pages * 4096 + mallinfo2().uordblks;
}

static void throw_many_times(void) {
  for (int i = 0; i < 1000; i++)
    run(raise_exception);
}

// psABI 6.2.6: What the unwinder holds for a throw is freed before the handler runs.
TEST(nothing_is_kept_after_catch) {
  // CPU-SECONDS: 3
  inner.role = CLEANS_UP;
  throw_many_times();
  const size_t before = memory_in_use();
  throw_many_times();
  say("%s", memory_in_use() < before + 8 * 1000 ? "no growth" : "memory grows with each throw");
  // CHECK: no growth
}
