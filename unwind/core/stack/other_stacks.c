#include "unwind/core/stack/other_stacks.h"

#include <ucontext.h>

#include "unwind/core/base/settings.h"
#include "unwind/core/base/system.h"

enum { TABLE_BITS = 13, REACH_BITS = 16 };

/* A page, above the count of readable pages from it. Relaxed: each word is true by itself. */
static _Alignas(PAGE_BYTES) _Atomic uint64_t reaches[1 << TABLE_BITS];
static START_UP_DATA atomic_bool has_reaches;

static _Atomic uint64_t *reach_at(uint64_t address) {
  return &reaches[fold_address(address / PAGE_BYTES, TABLE_BITS)];
}

uint64_t other_stacks_recall(uint64_t address) {
  if (!LOAD_RELAXED(has_reaches))
    return 0;
  const uint64_t word = atomic_load_explicit(reach_at(address), memory_order_relaxed);
  return word >> REACH_BITS == address / PAGE_BYTES
             ? page_start(address) + word % (1 << REACH_BITS) * PAGE_BYTES
             : 0;
}

void other_stacks_remember(uint64_t address, uint64_t limit) {
  const uint64_t pages = (limit - 1) / PAGE_BYTES - address / PAGE_BYTES + 1;
  if (pages >> REACH_BITS != 0 || !setting_is_on(SETTINGS_LOADED) ||
      setting_is_on(SETTING_CACHE_OFF))
    return;
  atomic_store_explicit(reach_at(address), address / PAGE_BYTES << REACH_BITS | pages,
                        memory_order_relaxed);
  if (!LOAD_RELAXED(has_reaches))
    STORE_RELAXED(has_reaches, true);
}

NOINLINE void other_stacks_note_signal(uint64_t ucontext, uint64_t end) {
  const uint64_t here = address_of(__builtin_frame_address(0));
  const uint64_t base = load_word(ucontext + offsetof(ucontext_t, uc_stack.ss_sp));
  const uint64_t size = load_word(ucontext + offsetof(ucontext_t, uc_stack.ss_size));
  if (here - base >= size || end - base > size || ucontext < here ||
      end - here >= (uint64_t)PAGE_BYTES << (REACH_BITS - 1) || setting_is_on(SETTING_CACHE_OFF))
    return;
  /* The walk's other functions run within a page of here. */
  for (uint64_t at = here - PAGE_BYTES; at <= here + PAGE_BYTES && page_start(at) < end;
       at += PAGE_BYTES)
    if (page_start(at) + PAGE_BYTES > base && other_stacks_recall(at) < end &&
        system_range_is_readable(here, end - here))
      other_stacks_remember(at, end);
}
