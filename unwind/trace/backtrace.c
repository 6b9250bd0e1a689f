/* Backtraces into an array: by the warm route, and by a full walk where that cannot go on. */
#include "unwind/core/base/settings.h"
#include "unwind/trace/array_walk.h"
#include "unwind/trace/capture.h"
#include "unwind/trace/guess.h"

static NOINLINE uncoil_status step_by_guess(struct walk *walk) {
  struct caller caller;
  const uncoil_status status =
      guess_local_caller(&walk->registers, MEMORY_NEAR(walk->reach), &caller);
  /* A guess that is repeated takes the caller's frame to begin just above the link. */
  const bool can_repeat = status == UNCOIL_OK && caller.found_by == UNCOIL_FOUND_BY_FRAME_POINTER &&
                          register_is_known(&caller.registers, UNCOIL_SP) &&
                          caller.cfa == caller.return_slot + SLOT_BYTES;
  if (walk->registers.interrupted == 0 && (can_repeat || status == UNCOIL_END_OF_STACK))
    past_guesses_add(walk_pc(walk), can_repeat ? caller.registers.value[UNCOIL_PC] : 0);
  return status == UNCOIL_OK ? walk_move_to(walk, &caller) : status;
}

/* Stores frames by a full walk, from `*at` as far as `goal`. False if the stack ends first. */
static bool walk_frames(struct walk *walk, bool may_guess, void ***at, void **goal) {
  uncoil_status status = UNCOIL_OK;
  while (status == UNCOIL_OK && *at < goal) {
    status = walk_describe_any(walk, false);
    if (status == UNCOIL_END_OF_STACK || status == UNCOIL_BAD_ADDRESS)
      break;
    *(*at)++ = pointer_at(walk_pc(walk));
    if (status == UNCOIL_OK)
      status = walk_step(walk, NULL);
    else if (status == UNCOIL_NO_TABLE && may_guess)
      status = step_by_guess(walk);
  }
  return status == UNCOIL_OK;
}

ALWAYS_INLINE enum array_outcome run_from(struct array_walk *array, const uncoil_registers *frame,
                                          bool is_interrupted, void **at) {
  array->pc = frame->value[UNCOIL_PC];
  array->sp = frame->value[UNCOIL_SP];
  array->fp = frame->value[UNCOIL_FP];
  array->is_interrupted = is_interrupted;
  array->at = at;
  array_walk_begin(array);
  return array_walk_run(array);
}

/* The walk is at the frame for `at`, and `array` has gone on from there with that outcome. So the
   walk catches up, with every register, and goes past the frame that stopped it. */
static NOINLINE void finish_with_walk(struct array_walk *array, enum array_outcome outcome,
                                      struct walk *walk, void **at) {
  while (outcome != ARRAY_IS_DONE) {
    void **const goal = outcome == ARRAY_MISREAD ? array->end : array->at + 1;
    if (!walk_frames(walk, array->may_guess, &at, goal) || at == array->end) {
      array->at = at;
      return;
    }
    array->reach = walk->reach;
    array->at = at;
    if (register_is_known(&walk->registers, UNCOIL_FP))
      outcome = run_from(array, &walk->registers, walk->registers.interrupted != 0, at);
  }
}

ALWAYS_INLINE int count_of(const struct array_walk *array, void **addresses) {
  stats_add(UNCOIL_COUNT_FRAMES, (uint64_t)(array->at - addresses));
  return (int)(array->at - addresses);
}

ALWAYS_INLINE int fill(void **addresses, int capacity, struct walk *walk, bool may_guess) {
  if (UNLIKELY(addresses == NULL || capacity <= 0))
    return 0;
  struct array_walk array;
  array.end = addresses + capacity;
  array.may_guess = may_guess;
  reach_begin(&array.reach, walk_sp(walk), false);
  const enum array_outcome outcome = run_from(&array, &walk->registers, false, addresses);
  if (UNLIKELY(outcome != ARRAY_IS_DONE)) {
    walk_begin(walk, false);
    finish_with_walk(&array, outcome, walk, addresses);
  }
  return count_of(&array, addresses);
}

CALLED_FROM_ASSEMBLY int fill_backtrace(void **addresses, int capacity, struct walk *walk) {
  return fill(addresses, capacity, walk, false);
}

CALLED_FROM_ASSEMBLY int fill_backtrace_with_guesses(void **addresses, int capacity,
                                                     struct walk *walk) {
  return fill(addresses, capacity, walk, true);
}

PUBLIC int uncoil_backtrace_from(const void *ucontext, void **addresses, int capacity) {
  struct walk walk;
  if (addresses == NULL || capacity <= 0 || !walk_begin_at_signal(&walk, ucontext))
    return 0;
  struct array_walk array;
  array.end = addresses + capacity;
  array.may_guess = true;
  array.reach = walk.reach;
  finish_with_walk(&array, run_from(&array, &walk.registers, true, addresses), &walk, addresses);
  return count_of(&array, addresses);
}
