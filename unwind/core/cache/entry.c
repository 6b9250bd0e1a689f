#include "unwind/core/cache/entry.h"

_Static_assert(sizeof(struct cache_entry) == CACHE_LINE_BYTES, "an entry is one cache line");

struct cache_memory cache_memory;
START_UP_DATA struct ring_counts cache_counts;

struct cache_entry *entry_begin_writing(uint64_t key, uint64_t stamp) {
  struct cache_entry *entry = ring_entry_for(&cache, key);
  /* Making it odd is the lock. */
  if ((atomic_fetch_or_explicit(&entry->sequence, 1, memory_order_acquire) & 1) != 0)
    return NULL;
  atomic_thread_fence(memory_order_release);
  const uint64_t old_key = LOAD_RELAXED(entry->key);
  STORE_RELAXED(entry->key, key);
  STORE_RELAXED(entry->stamp, stamp);
  ring_relist(&cache, entry, old_key, key);
  return entry;
}

void entry_end_writing(struct cache_entry *entry) {
  atomic_store_explicit(&entry->sequence, LOAD_RELAXED(entry->sequence) + 1, memory_order_release);
}
