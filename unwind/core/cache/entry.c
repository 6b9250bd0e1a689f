#include "unwind/core/cache/entry.h"

_Static_assert(sizeof(struct cache_entry) == CACHE_LINE_BYTES, "an entry is one cache line");

struct cache_memory cache_memory;
START_UP_DATA struct ring_counts cache_counts;

bool entry_range_holds(const struct cache_entry *entry, uint32_t sequence) {
  const uint64_t stamp = LOAD_RELAXED(entry->stamp);
  const struct code_range *range = LOAD_RELAXED(entry->site.range);
  return entry_was_steady(entry, sequence) && stamp != 0 && stamp < STAMP_PERMANENT &&
         LOAD_RELAXED(range->stamp) == stamp;
}

struct cache_entry *entry_begin_writing(uint64_t key, uint64_t stamp) {
  bool had_key;
  struct cache_entry *entry = ring_begin_writing(&cache, key, &had_key);
  if (entry == NULL)
    return NULL;
  atomic_store_explicit(&entry->sequence, LOAD_RELAXED(entry->sequence) + 1, memory_order_release);
  atomic_thread_fence(memory_order_release);
  STORE_RELAXED(entry->stamp, stamp);
  return entry;
}
