#include "unwind/core/cache/stack_ranges.h"

#include "unwind/core/base/system.h"

/* Pages between a known range and a read just above it are probed too, so that a stack with large
   frames stays one range. */
enum { MAX_GAP_BYTES = 16 * PAGE_BYTES };

_Thread_local struct known_ranges known_ranges INITIAL_EXEC;

/* Ranges that a thread with many fibers had no room for, by their first page. One counts only for
   a thread that is running on that page. Relaxed: each word is true by itself. */
enum { SPILLED_BITS = 13 };
static _Alignas(PAGE_BYTES) _Atomic uint64_t spilled[1 << SPILLED_BITS];

static _Atomic uint64_t *spilled_at(uint64_t address) {
  return &spilled[fold_address(address / PAGE_BYTES, SPILLED_BITS)];
}

static struct stack_range load(const _Atomic uint64_t *word) {
  return range_unpack(atomic_load_explicit(word, memory_order_relaxed));
}

static void store(_Atomic uint64_t *word, struct stack_range range) {
  const uint64_t first = range.low / PAGE_BYTES;
  const uint64_t count = (range.high - range.low) / PAGE_BYTES;
  if (first >> (64 - RANGE_COUNT_BITS) == 0 && count >> RANGE_COUNT_BITS == 0)
    atomic_store_explicit(word, first << RANGE_COUNT_BITS | count, memory_order_relaxed);
}

struct stack_range stack_known_range(uint64_t address) {
  struct stack_range range = load(&known_ranges.recent);
  for (size_t i = 0; !range_holds(range, address); i++) {
    if (i == COUNT_OF(known_ranges.probed))
      return (struct stack_range){0, 0};
    range = load(&known_ranges.probed[i]);
  }
  return range;
}

struct stack_range stack_enter_range(uint64_t in_use) {
  struct stack_range range = stack_known_range(in_use);
  if (range.high == 0 && known_ranges.next_victim != 0)
    range = load(spilled_at(in_use));
  if (!range_holds(range, in_use))
    range = (struct stack_range){page_start(in_use), page_start(in_use) + PAGE_BYTES};
  store(&known_ranges.recent, range);
  return range;
}

static bool absorb(struct stack_range *range, struct stack_range other) {
  if (other.high < range->low || other.low > range->high)
    return false;
  range->low = other.low < range->low ? other.low : range->low;
  range->high = other.high > range->high ? other.high : range->high;
  return true;
}

static void remember(struct stack_range range) {
  _Atomic uint64_t *place = NULL;
  absorb(&range, load(&known_ranges.recent));
  for (size_t i = 0; i < COUNT_OF(known_ranges.probed); i++) {
    const struct stack_range other = load(&known_ranges.probed[i]);
    if (other.high == 0 || absorb(&range, other)) {
      place = &known_ranges.probed[i];
      atomic_store_explicit(place, 0, memory_order_relaxed);
    }
  }
  if (place == NULL) {
    place = &known_ranges.probed[known_ranges.next_victim++ % COUNT_OF(known_ranges.probed)];
    store(spilled_at(load(place).low), load(place));
  }
  store(place, range);
  store(&known_ranges.recent, range);
}

/* Returns how far the pages from `page` are readable, looking no further than `high`. */
static uint64_t readable_until(uint64_t page, uint64_t high, bool *probed) {
  while (page < high) {
    const struct stack_range known = stack_known_range(page);
    if (known.high == 0 && !system_page_is_readable(page))
      break;
    *probed |= known.high == 0;
    page = known.high != 0 ? known.high : page + PAGE_BYTES;
  }
  return page;
}

bool stack_is_readable(uint64_t low, uint64_t high) {
  const struct stack_range recent = load(&known_ranges.recent);
  if (low < PAGE_BYTES || high < low)
    return false;
  if (range_holds(recent, low) && high <= recent.high)
    return true;
  bool probed = false;
  struct stack_range range = {page_start(low), readable_until(page_start(low), high, &probed)};
  if (range.high < high)
    return false;
  if (range.low - recent.high <= MAX_GAP_BYTES &&
      readable_until(recent.high, range.low, &probed) >= range.low)
    range.low = recent.low;
  if (probed || range.low == recent.low)
    remember(range);
  return true;
}

static bool read_checked(void *data, uint64_t address, void *out, size_t size) {
  (void)data;
  if (!stack_is_readable(address, address + size))
    return false;
  load_bytes(address, out, size);
  return true;
}

const struct memory checked_memory = {.read = read_checked};
