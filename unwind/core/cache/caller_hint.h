/* The site of a call of _Unwind_Resume notes its first caller's site, and that one's pad.

   Once a program has more than a few dozen pads, the CPU mispredicts each landing, and then waits for
   the lookups that lead to the next. With the hint it need not wait. Nothing is believed on its
   word: the site is checked as any other is, and the pad is compared with the site's. */
#pragma once

#include "unwind/core/cache/ring.h"

/* A hint is the entry's offset in the ring, above the pad's distance from the hinting site's key. Any
   word leads to some entry. */
ALWAYS_INLINE struct ring_entry *hinted_entry(uint64_t hint) {
  const uint64_t offset = hint >> 32 & (sizeof ring.entries - sizeof *ring.entries);
  return pointer_at(address_of(ring.entries) + offset);
}

ALWAYS_INLINE uint64_t hinted_pad(uint64_t hint, uint64_t key) {
  return key + (uint64_t)(int64_t)(int32_t)hint;
}

/* For the entry of a module's site at `key`, which has no hint yet. */
COLD void caller_hint_set(struct ring_entry *entry, uint64_t key, uint64_t caller_key);
