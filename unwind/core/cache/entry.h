/* An entry of the cache of sites and answers, which all threads share. A hit writes nothing.

   An entry counts if its key matches, its sequence number was even and steady while it was read, and
   its stamp holds. A writer who finds the number odd gives up, so nobody ever waits, in a signal
   handler or after fork. */
#pragma once

#include "unwind/core/cache/ring.h"
#include "unwind/core/cache/stamp.h"

struct cache_entry {
  _Atomic uint64_t key;
  _Atomic uint32_t sequence;
  _Atomic uint32_t
      offset; /* A site's cfa_offset; an answer's landing pad, less its site's address. */
  _Atomic uint64_t stamp;
  _Atomic uint64_t lsda;
  union {
    struct {
      _Atomic uint64_t shape, personality;
      /* From the site's address: 32 bits to its pad, and 24 back to its function's start. Then
         args_size / 8. */
      _Atomic uint64_t distances;
      const struct code_range *_Atomic range;
    } site;
    struct {
      _Atomic uint64_t word, type, type_stamp, vtable;
    } answer;
  };
};

extern HIDDEN struct cache_memory { RING_MEMORY(struct cache_entry); } cache_memory;
extern HIDDEN struct ring_counts cache_counts;
static const struct ring cache = {cache_memory.entries, sizeof(struct cache_entry), &cache_counts};

/* ---- The one read: open an entry, load what is wanted of it, and ask whether that holds. */

/* Tries `*entry` first. False if no entry has the key. */
ALWAYS_INLINE bool entry_open(const struct cache_entry **entry, uint64_t key, uint32_t *sequence) {
  *sequence = atomic_load_explicit(&(*entry)->sequence, memory_order_acquire);
  if (UNLIKELY(LOAD_RELAXED((*entry)->key) != key)) {
    *entry = ring_find(&cache, key);
    *sequence = atomic_load_explicit(&(*entry)->sequence, memory_order_acquire);
    if (LOAD_RELAXED((*entry)->key) != key)
      return false;
  }
  *sequence &= ~UINT32_C(1); /* So that an odd one is never met again. */
  return true;
}

ALWAYS_INLINE bool entry_was_steady(const struct cache_entry *entry, uint32_t sequence) {
  atomic_thread_fence(memory_order_acquire);
  return LIKELY(LOAD_RELAXED(entry->sequence) == sequence);
}

/* `address` must be in a live frame's code, which cannot be unloaded meanwhile. */
ALWAYS_INLINE bool entry_holds(const struct cache_entry *entry, uint32_t sequence,
                               struct checked_stamps *checked, uint64_t address) {
  const uint64_t stamp = LOAD_RELAXED(entry->stamp);
  if (LIKELY(stamp == checked->permanent))
    return entry_was_steady(entry, sequence);
  if (stamp - 1 >= STAMP_PERMANENT - 1)
    return entry_was_steady(entry, sequence) && module_stamp_holds(checked, stamp, address);
  const struct code_range *range = LOAD_RELAXED(entry->site.range);
  return entry_was_steady(entry, sequence) &&
         atomic_load_explicit(&range->stamp, memory_order_acquire) == stamp;
}

/* ---- Writing */

/* Takes the entry that has this key, or else the oldest. Null if it is being written. */
struct cache_entry *entry_begin_writing(uint64_t key, uint64_t stamp);
void entry_end_writing(struct cache_entry *entry);
