#include "unwind/core/cache/stack_bounds.h"

#include <sys/auxv.h>

#include "unwind/core/base/settings.h"
#include "unwind/core/base/system.h"

enum {
  /* Where every glibc has had the stack's base and size, in a descriptor that is larger still. */
  FIRST_BASE_OFFSET = 1280,
  END_BASE_OFFSET = 2048,
  MAX_ABOVE_DESCRIPTOR = 2 * PAGE_BYTES,
  FIBER_BITS = 13,
  PAGE_COUNT_BITS = 16,
};

START_UP_DATA struct stack_tops stack_tops;

/* A page that a walk began on, above the count of pages that were one stack with it. It counts
   only for a walk that begins on that page again. Relaxed: each word is true by itself. */
static _Alignas(PAGE_BYTES) _Atomic uint64_t fibers[1 << FIBER_BITS];
static START_UP_DATA atomic_bool has_fibers;

/* The two words that describe a block of memory with the descriptor at its very top. */
static uint64_t find_base_offset(void) {
  const uint64_t descriptor = thread_pointer();
  for (uint64_t offset = FIRST_BASE_OFFSET; offset < END_BASE_OFFSET; offset += sizeof(uint64_t)) {
    const uint64_t base = load_word(descriptor + offset);
    const uint64_t end = base + load_word(descriptor + offset + sizeof(uint64_t));
    if (end - descriptor - END_BASE_OFFSET < MAX_ABOVE_DESCRIPTOR && base != 0 &&
        base + PAGE_BYTES < descriptor)
      return offset;
  }
  return 0;
}

static NOINLINE void find_tops(uint64_t address) {
  /* The kernel put those bytes on the main stack, above the arguments. */
  if (LOAD_RELAXED(stack_tops.main_top) == 0)
    STORE_RELAXED(stack_tops.main_top, getauxval(AT_RANDOM));
  if (stack_known_top(address) != 0 || LOAD_RELAXED(stack_tops.base_offset) != 0 ||
      LOAD_RELAXED(stack_tops.baseless) == thread_pointer())
    return;
  const uint64_t offset = find_base_offset();
  if (offset != 0)
    STORE_RELAXED(stack_tops.base_offset, offset);
  else
    STORE_RELAXED(stack_tops.baseless, thread_pointer());
}

static _Atomic uint64_t *fiber_at(uint64_t address) {
  return &fibers[fold_address(address / PAGE_BYTES, FIBER_BITS)];
}

uint64_t stack_find_limit(uint64_t address) {
  const uint64_t word = LOAD_RELAXED(has_fibers) ? LOAD_RELAXED(*fiber_at(address)) : 0;
  if (word >> PAGE_COUNT_BITS == address / PAGE_BYTES)
    return page_start(address) + word % (1 << PAGE_COUNT_BITS) * PAGE_BYTES;
  if (UNLIKELY(!setting_is_on(SETTINGS_LOADED)))
    settings_load();
  if (!setting_is_on(SETTING_CACHE_OFF) && setting_is_on(SETTINGS_LOADED))
    find_tops(address);
  const uint64_t top = stack_known_top(address);
  return top != 0 ? top : page_start(address) + PAGE_BYTES;
}

void stack_remember_fiber(uint64_t address, uint64_t limit) {
  const uint64_t pages = (limit - page_start(address)) / PAGE_BYTES;
  const uint64_t word = address / PAGE_BYTES << PAGE_COUNT_BITS | pages;
  if (pages >> PAGE_COUNT_BITS != 0 || setting_is_on(SETTING_CACHE_OFF) ||
      stack_limit_at(address) >= limit)
    return;
  STORE_RELAXED(*fiber_at(address), word);
  if (!LOAD_RELAXED(has_fibers))
    STORE_RELAXED(has_fibers, true);
}

NOINLINE uint64_t stack_running_limit(uint64_t address) {
  const uint64_t here = address_of(__builtin_frame_address(0));
  const uint64_t limit = stack_limit_at(here);
  return address >= page_start(here) && address < limit ? limit : 0;
}

uint64_t stack_check(uint64_t low, uint64_t high) {
  if (low < PAGE_BYTES || high <= low)
    return 0;
  const uint64_t limit = stack_running_limit(low);
  if (high <= limit)
    return limit;
  low = limit != 0 ? limit : low;
  if (!system_range_is_readable(low, high - low))
    return 0;
  const uint64_t top = stack_known_top(high - 1);
  return top >= high ? top : page_start(high - 1) + PAGE_BYTES;
}

static bool read_checked(void *data, uint64_t address, void *out, size_t size) {
  struct readable_range *known = data;
  if (known == NULL || address < known->low || address > known->high ||
      size > known->high - address) {
    const uint64_t limit = stack_check(address, address + size);
    if (limit == 0)
      return false;
    if (known != NULL)
      *known = (struct readable_range){page_start(address), limit};
  }
  load_bytes(address, out, size);
  return true;
}

const struct memory checked_memory = {.read = read_checked};
