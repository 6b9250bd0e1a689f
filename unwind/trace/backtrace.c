/* Backtraces into an array. */
#include "unwind/core/base/stats.h"
#include "unwind/trace/local_guess.h"
#include "unwind/trace/past_guesses.h"
#include "unwind/trace/quick_walk.h"
#include "unwind/trace/trace_entry.h"

static NOINLINE uncoil_status step_by_guess(struct walk *walk) {
  struct caller caller;
  const uncoil_status status = local_guess(walk, &caller);
  if (walk->registers.interrupted == 0 && status == UNCOIL_END_OF_STACK)
    past_guesses_add(walk_ip(walk), 0, &walk->proofs);
  if (walk->registers.interrupted == 0 && status == UNCOIL_OK)
    past_guesses_add(walk_ip(walk), caller.registers.value[UNCOIL_RIP], &walk->proofs);
  return status == UNCOIL_OK ? walk_move_to(walk, &caller) : status;
}

/* Stores frames by a full walk, until `*count` is `goal`. False if the stack ends first. */
static NOINLINE bool walk_frames(struct walk *walk, bool may_guess, void **addresses, int *count,
                                 int goal) {
  uncoil_status status = UNCOIL_OK;
  while (status == UNCOIL_OK && *count < goal) {
    status = walk_describe(walk);
    if (UNLIKELY(status == UNCOIL_END_OF_STACK || status == UNCOIL_BAD_ADDRESS))
      break;
    addresses[(*count)++] = pointer_at(walk->registers.value[UNCOIL_RIP]);
    if (LIKELY(status == UNCOIL_OK)) {
      status = walk_step(walk, NULL);
    } else if (status == UNCOIL_NO_TABLE && may_guess) {
      status = step_by_guess(walk);
    }
  }
  return status == UNCOIL_OK;
}

static int collect(struct walk *walk, bool may_guess, void **addresses, int capacity) {
  int count = 0;
  while (count < capacity) {
    bool is_done;
    const int reached =
        count + quick_walk(walk, may_guess, addresses + count, capacity - count, &is_done);
    if (LIKELY(is_done || reached == capacity)) {
      count = reached;
      break;
    }
    /* The frame that stopped it may need any register, so catch up with them all and go past it. */
    if (!walk_frames(walk, may_guess, addresses, &count, reached + 1))
      break;
  }
  stats_add(UNCOIL_COUNT_FRAMES, (uint64_t)count);
  return count;
}

CALLED_FROM_ASSEMBLY int fill_backtrace(void **addresses, int capacity, struct walk *walk) {
  walk_begin(walk);
  return addresses == NULL ? 0 : collect(walk, false, addresses, capacity);
}

CALLED_FROM_ASSEMBLY int fill_backtrace_with_guesses(void **addresses, int capacity,
                                                     struct walk *walk) {
  walk_begin(walk);
  return addresses == NULL ? 0 : collect(walk, true, addresses, capacity);
}

PUBLIC int uncoil_backtrace_from(const void *ucontext, void **addresses, int capacity) {
  struct walk walk;
  if (addresses == NULL || !walk_begin_at_signal(&walk, ucontext))
    return 0;
  return collect(&walk, true, addresses, capacity);
}
