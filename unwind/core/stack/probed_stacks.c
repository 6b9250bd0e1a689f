#include "unwind/core/stack/probed_stacks.h"

#include "unwind/core/base/settings.h"

enum { TABLE_BITS = 13, COUNT_BITS = 16 };

/* A page, above the count of readable pages from it. Relaxed: each word is true by itself. */
static _Alignas(PAGE_BYTES) _Atomic uint64_t words[1 << TABLE_BITS];
static START_UP_DATA atomic_bool has_words;

static _Atomic uint64_t *word_for(uint64_t address) {
  return &words[fold_address(address / PAGE_BYTES, TABLE_BITS)];
}

uint64_t probed_stacks_recall(uint64_t address) {
  const uint64_t word = LOAD_RELAXED(has_words) ? LOAD_RELAXED(*word_for(address)) : 0;
  return word >> COUNT_BITS == address / PAGE_BYTES
             ? page_start(address) + word % (1 << COUNT_BITS) * PAGE_BYTES
             : 0;
}

void probed_stacks_remember(uint64_t address, uint64_t limit) {
  const uint64_t pages = (limit - 1) / PAGE_BYTES - address / PAGE_BYTES + 1;
  if (pages >> COUNT_BITS != 0 || !settings_allow_caching())
    return;
  STORE_RELAXED(*word_for(address), address / PAGE_BYTES << COUNT_BITS | pages);
  if (!LOAD_RELAXED(has_words))
    STORE_RELAXED(has_words, true);
}
