/* Backtraces into an array. */
#include "unwind/base/stats.h"
#include "unwind/base/system.h"
#include "unwind/trace/entry.h"
#include "unwind/trace/guess.h"

static NOINLINE uncoil_status step_by_guess(struct walk *walk) {
  struct caller caller;
  const uncoil_status status =
      guess_caller(&walk->registers, &probed_memory, &checked_memory, &caller);
  return status == UNCOIL_OK ? walk_move_to(walk, &caller) : status;
}

static int collect(struct walk *walk, bool may_guess, void **addresses, int capacity) {
  struct position at = walk_position(walk);
  int count = 0;
  for (uncoil_status status = UNCOIL_OK; status == UNCOIL_OK && count < capacity;) {
    status = walk_seek(walk, ROW_ANY, &at);
    if (UNLIKELY(status == UNCOIL_END_OF_STACK || status == UNCOIL_BAD_ADDRESS))
      break;
    addresses[count++] = pointer_at(walk->registers.value[UNCOIL_RIP]);
    if (LIKELY(status == UNCOIL_OK)) {
      status = walk_step(walk, &at);
    } else if (status == UNCOIL_NO_TABLE && may_guess) {
      status = step_by_guess(walk);
      at = walk_position(walk);
    }
  }
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  return count;
}

CALLED_FROM_ASSEMBLY int fill_backtrace(void **addresses, int capacity, struct walk *walk) {
  walk_begin(walk);
  return addresses == NULL ? 0 : collect(walk, false, addresses, capacity);
}

PUBLIC int uncoil_backtrace_from(const void *ucontext, void **addresses, int capacity) {
  struct walk walk;
  if (addresses == NULL || !walk_begin_at_signal(&walk, ucontext))
    return 0;
  return collect(&walk, true, addresses, capacity);
}
