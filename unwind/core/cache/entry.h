/* An entry of the cache of sites and answers, which all threads share. A hit writes nothing.

   An entry counts if its key matches, its sequence number was steady while it was read (ring.h), and
   its stamp holds. */
#pragma once

#include "unwind/core/cache/ring.h"
#include "unwind/core/cache/stamp.h"

struct cache_entry {
  _Atomic uint64_t key;
  _Atomic uint32_t sequence;
  /* A site's cfa_offset; an answer's landing pad, less its site's address. */
  _Atomic uint32_t offset;
  _Atomic uint64_t stamp;
  _Atomic uint64_t lsda;
  union {
    struct {
      _Atomic uint64_t shape, personality;
      _Atomic int32_t pad_distance;    /* From the site's address. */
      _Atomic uint32_t start_and_args; /* 24 bits back to the function's start; args_size / 8. */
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

/* ---- The one read: open an entry, load what is wanted of it, and ask whether it was steady. */

ALWAYS_INLINE bool entry_try(const struct cache_entry *entry, uint64_t key, uint32_t *sequence) {
  *sequence = atomic_load_explicit(&entry->sequence, memory_order_acquire);
  return LIKELY(entry_has_key(entry, key));
}

ALWAYS_INLINE bool entry_was_steady(const struct cache_entry *entry, uint32_t sequence) {
  atomic_thread_fence(memory_order_acquire);
  return LIKELY(LOAD_RELAXED(entry->sequence) == sequence);
}

/* Whether the entry is of registered code that is still there. */
bool entry_range_holds(const struct cache_entry *entry, uint32_t sequence);

/* Tries `*entry` first, then the key's home, and then all else. False unless an entry has the key and
   a stamp that holds. The byte before `end` is the key's code, and must be a live frame's, which
   cannot be unloaded meanwhile. Unless `may_call`, it gives up where it would call a function. */
ALWAYS_INLINE bool entry_open(const struct cache_entry **entry, uint64_t key,
                              struct checked_stamps *checked, uint64_t end, bool may_call,
                              uint32_t *sequence) {
  if (!entry_try(*entry, key, sequence) &&
      !entry_try(*entry = ring_home(cache, key), key, sequence) &&
      !(may_call && entry_try(*entry = ring_find(&cache, key), key, sequence)))
    return false;
  const uint64_t stamp = LOAD_RELAXED((*entry)->stamp);
  return LIKELY(stamp == checked->permanent) || LIKELY(stamp == checked->loaded[0]) ||
         (may_call && (stamp >= STAMP_LOADED ? module_stamp_holds(checked, stamp, end - 1)
                                             : entry_range_holds(*entry, *sequence)));
}

/* ---- Writing */

/* Null if the entry is being written. Otherwise ring_end_writing must follow. */
struct cache_entry *entry_begin_writing(uint64_t key, uint64_t stamp);
