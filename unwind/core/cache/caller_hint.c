#include "unwind/core/cache/caller_hint.h"

#include "unwind/core/cache/site_cache.h"

void caller_hint_set(struct ring_entry *entry, uint64_t key, uint64_t caller_key) {
  const struct ring_entry *caller = ring_find(caller_key);
  if (caller == ring.entries || !ring_lock(entry))
    return;
  const uint64_t pad = distances_landing_pad(LOAD_RELAXED(caller->site.distances), caller_key);
  if (LOAD_RELAXED(entry->key) == key && LOAD_RELAXED(entry->witness) == 0)
    STORE_RELAXED(entry->witness,
                  (address_of(caller) - address_of(ring.entries)) << 32 | (uint32_t)(pad - key));
  ring_end_writing(entry);
}
