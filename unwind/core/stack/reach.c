#include "unwind/core/stack/reach.h"

#include <sys/auxv.h>

#include "unwind/core/base/settings.h"
#include "unwind/core/base/system.h"
#include "unwind/libc/libc.h"

START_UP_DATA _Atomic uint64_t main_stack_top;

/* What backtraces have proved readable of fibers' stacks and signal stacks: a page that one began on,
   above the count of readable pages from it. It is believed only of a page that the thread is known to
   be running on, or that is part of its own stack. Relaxed: each word is true by itself. */
enum { PROBED_BITS = 13, COUNT_BITS = 16 };
static _Alignas(PAGE_BYTES) _Atomic uint64_t probed[1 << PROBED_BITS];
static START_UP_DATA atomic_bool has_probed;

/* How far up from `address` all was readable, or 0. */
static uint64_t recall_probed(uint64_t address) {
  const uint64_t page = address / PAGE_BYTES;
  const uint64_t word =
      LOAD_RELAXED(has_probed) ? LOAD_RELAXED(probed[fold_address(page, PROBED_BITS)]) : 0;
  return word >> COUNT_BITS == page ? (page + word % (1 << COUNT_BITS)) * PAGE_BYTES : 0;
}

static void keep_probed(uint64_t address, uint64_t limit) {
  const uint64_t page = address / PAGE_BYTES, count = (limit - 1) / PAGE_BYTES - page + 1;
  if (count >> COUNT_BITS != 0 || !settings_allow_caching())
    return;
  STORE_RELAXED(probed[fold_address(page, PROBED_BITS)], page << COUNT_BITS | count);
  if (!LOAD_RELAXED(has_probed))
    STORE_RELAXED(has_probed, true);
}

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
    limit = recall_probed(address);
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
  if (!is_own || recall_probed(low) == 0) {
    if (!system_range_is_readable(low, high - low))
      return false;
    if (is_own)
      keep_probed(low, high);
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

/* Nothing is known of a fiber's stack, so from there a throw believes whatever could be an address. */
static bool throw_believes(const struct stack_reach *reach, uint64_t low, uint64_t high) {
  enum { ADDRESS_BITS = 48 };
  return (low >= reach->low && high <= plausible_limit(reach->high)) ||
         high <= own_stack_top(low) ||
         (own_stack_top(reach->start) == 0 && high >> ADDRESS_BITS == 0);
}

bool reach_extend(struct stack_reach *reach, uint64_t base, uint64_t low, uint64_t high) {
  if (reach_holds(reach, low, high))
    return true;
  if (low < PAGE_BYTES || high <= low)
    return false;
  const bool keeps_stack = base != 0 && reach_holds(reach, base, base);
  if (reach->is_throw && reach->start != 0 && throw_believes(reach, low, high)) {
    reach->low = page_start(low);
    reach->high = plausible_limit(high);
    reach->start = low;
    return true;
  }
  /* By way of its frame pointer a function can move to another stack, which only a gap would show. */
  if (low < reach->low || reach->high == 0 || (!keeps_stack && page_start(low) > reach->high))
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
    keep_probed(reach->start, reach->probed);
}

bool reach_read(void *reach, uint64_t address, void *out, size_t size) {
  if (!reach_extend(reach, 0, address, address + size))
    return false;
  load_bytes(address, out, size);
  return true;
}
