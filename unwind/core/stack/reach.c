#include "unwind/core/stack/reach.h"

#include <sys/auxv.h>

#include "unwind/core/base/system.h"
#include "unwind/core/stack/probed_stacks.h"
#include "unwind/libc/libc.h"

START_UP_DATA _Atomic uint64_t main_stack_top;

void find_main_stack(void) {
  /* The kernel put those bytes on the main stack, above the arguments. */
  STORE_RELAXED(main_stack_top, getauxval(AT_RANDOM));
}

/* The top of this thread's own stack, if that is known to hold `address`; or 0. */
static uint64_t own_stack_top(uint64_t address) {
  if (UNLIKELY(LOAD_RELAXED(main_stack_top) == 0))
    find_main_stack();
  const uint64_t top = LOAD_RELAXED(main_stack_top);
  return top - address < MAIN_STACK_BYTES ? top : thread_stack_top(address);
}

uint64_t readable_limit(uint64_t address) {
  uint64_t limit = own_stack_top(address);
  if (limit == 0)
    limit = probed_stacks_recall(address);
  return limit != 0 ? limit : page_start(address) + PAGE_BYTES;
}

NOINLINE void reach_begin_here(struct stack_reach *reach) {
  reach_begin(reach, address_of(__builtin_frame_address(0)), false);
  reach->low = page_start(reach->start);
}

/* For a range that does not go on from the reach. */
static bool leap(struct stack_reach *reach, uint64_t low, uint64_t high) {
  /* A stack's lowest pages may be missing or a guard, but one that was readable stays so. */
  const uint64_t top = own_stack_top(low);
  const bool is_own = high <= top;
  if (!is_own || !(reach->is_throw || probed_stacks_recall(low) != 0)) {
    if (!system_range_is_readable(low, high - low))
      return false;
    if (is_own)
      probed_stacks_remember(low, high);
  }
  /* After a signal it is as if the walk began here. */
  const bool begins = reach->high == 0 && reach->start != 0;
  const uint64_t limit = is_own ? top : begins ? readable_limit(low) : 0;
  reach->low = page_start(low);
  reach->high = limit >= high ? limit : page_start(high - 1) + PAGE_BYTES;
  reach->start = begins ? low : 0;
  reach->probed = 0;
  return true;
}

bool reach_extend(struct stack_reach *reach, uint64_t base, uint64_t low, uint64_t high) {
  if (reach_holds(reach, low, high))
    return true;
  if (low < PAGE_BYTES || high <= low)
    return false;
  const bool keeps_stack = base != 0 && reach_holds(reach, base, base);
  if (low < reach->low || reach->high == 0)
    return leap(reach, low, high);
  const uint64_t plausible = plausible_limit(reach->high);
  if (reach->is_throw && reach->start != 0 && plausible != reach->high &&
      (keeps_stack || high <= plausible)) {
    reach->high = plausible_limit(high);
    return true;
  }
  /* By way of its frame pointer a function can move to another stack, which only a gap would show. */
  if (!keeps_stack && page_start(low) > reach->high)
    return leap(reach, low, high);
  const uint64_t from = low > reach->high ? low : reach->high;
  if (!system_range_is_readable(from, high - from))
    return false;
  if (page_start(from) > reach->high)
    reach->low = page_start(from);
  reach->high = page_start(high - 1) + PAGE_BYTES;
  reach->probed = reach->start != 0 && !reach->is_throw ? reach->high : 0;
  return true;
}

void reach_follow_signal(struct stack_reach *reach, uint64_t sp) {
  enum { LARGEST_SIGNAL_FRAME = 4 * PAGE_BYTES };
  if (reach_holds(reach, sp, sp) ||
      (sp - reach->high < LARGEST_SIGNAL_FRAME && reach_extend(reach, 0, reach->high, sp)))
    return;
  reach_ended_well(reach);
  if (reach->is_throw)
    reach_begin(reach, sp, true);
  else
    *reach = (struct stack_reach){.start = sp};
}

/* The inside of a large frame is stepped over unread, and a corrupt one may span a guard page. */
void reach_remember(const struct stack_reach *reach) {
  const uint64_t known = readable_limit(reach->start);
  const uint64_t skipped = reach->low > known ? reach->low - known : 0;
  if (known < reach->probed && skipped <= MAIN_STACK_BYTES &&
      (skipped == 0 || system_range_is_readable(known, skipped)))
    probed_stacks_remember(reach->start, reach->probed);
}

static bool read_within_reach(void *reach, uint64_t address, void *out, size_t size) {
  if (!reach_extend(reach, 0, address, address + size))
    return false;
  load_bytes(address, out, size);
  return true;
}

struct memory reach_memory(struct stack_reach *reach) {
  return (struct memory){read_within_reach, reach};
}
