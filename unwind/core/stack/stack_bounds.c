#include "unwind/core/stack/stack_bounds.h"

#include <sys/auxv.h>

#include "unwind/core/base/settings.h"
#include "unwind/core/base/system.h"
#include "unwind/core/cache/ring.h"
#include "unwind/core/stack/other_stacks.h"

enum {
  /* Where every glibc has had the stack's base and size, in a descriptor that is larger still. */
  FIRST_BASE_OFFSET = 1280,
  END_BASE_OFFSET = 2048,
  MAX_ABOVE_DESCRIPTOR = 2 * PAGE_BYTES,
};

START_UP_DATA struct stack_tops stack_tops;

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
  if (LOAD_RELAXED(stack_tops.main_top) == 0) {
    STORE_RELAXED(stack_tops.main_top, getauxval(AT_RANDOM));
    ring_touch();
  }
  if (stack_known_top(address) != 0 || LOAD_RELAXED(stack_tops.base_offset) != 0 ||
      LOAD_RELAXED(stack_tops.baseless) == thread_pointer())
    return;
  const uint64_t offset = find_base_offset();
  if (offset != 0)
    STORE_RELAXED(stack_tops.base_offset, offset);
  else
    STORE_RELAXED(stack_tops.baseless, thread_pointer());
}

uint64_t stack_find_limit(uint64_t address) {
  const uint64_t remembered = other_stacks_recall(address);
  if (remembered != 0)
    return remembered;
  if (UNLIKELY(!setting_is_on(SETTINGS_LOADED)))
    settings_load();
  if (!setting_is_on(SETTING_CACHE_OFF) && setting_is_on(SETTINGS_LOADED))
    find_tops(address);
  const uint64_t top = stack_known_top(address);
  return top != 0 ? top : page_start(address) + PAGE_BYTES;
}

void stack_remember_fiber(uint64_t address, uint64_t limit) {
  if (stack_limit_at(address) < limit)
    other_stacks_remember(address, limit);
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
  /* From a signal stack, a walk comes to the thread's own. */
  const bool is_away = stack_known_top(address_of(__builtin_frame_address(0))) == 0;
  const uint64_t own_top = is_away ? stack_known_top(low) : 0;
  if (high <= own_top && other_stacks_recall(low) != 0)
    return own_top;
  if (!system_range_is_readable(low, high - low))
    return 0;
  if (high <= own_top)
    other_stacks_remember(low, high);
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
