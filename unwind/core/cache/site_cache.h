/* Sites in the ring. A site's key is its lookup address plus one: usually the return address. */
#pragma once

#include "unwind/core/cache/ring.h"
#include "unwind/core/step/site.h"

ALWAYS_INLINE void entry_read_details(const struct ring_entry *entry, uint64_t key,
                                      struct site *site) {
  const uint64_t distances = LOAD_RELAXED(entry->site.distances);
  site->personality = LOAD_RELAXED(entry->site.personality);
  site->lsda = LOAD_RELAXED(entry->lsda);
  site->landing_pad = key + (uint64_t)(int64_t)(int32_t)distances;
  site->function_start = key - (distances >> 32 & 0xffffff);
  site->args_size = (distances >> 56) * sizeof(uint64_t);
}

/* The warm case of site_recall: the key is in `entry`, and the walk has proved its stamp already.
   Always gives `shape` and `cfa_offset`, and all of `site` if it has one of the `wanted` flags. */
ALWAYS_INLINE bool site_read(const struct ring_entry *entry, uint64_t key,
                             const struct proofs *proofs, uint64_t wanted, uint64_t *shape,
                             uint32_t *cfa_offset, struct site *site) {
  const uint32_t sequence = entry_begin_reading(entry);
  if (UNLIKELY(LOAD_RELAXED(entry->key) != key || !entry_is_proved(entry, proofs, 0)))
    return false;
  *shape = LOAD_RELAXED(entry->site.shape);
  *cfa_offset = LOAD_RELAXED(entry->offset);
  if (wanted == SITE_ANY || (*shape & wanted) != 0) {
    site->shape = *shape;
    site->cfa_offset = *cfa_offset;
    entry_read_details(entry, key, site);
  }
  return entry_was_steady(entry, sequence);
}

/* `key` must belong to a live frame, whose module cannot be unloaded meanwhile. Gives the entry
   that the site came from, or null if there is none that holds. */
struct ring_entry *site_recall(uint64_t key, struct proofs *proofs, struct site *site);

/* Works out the frame's site from the tables, and caches it if it may. Sets `*entry` if it did. */
uncoil_status site_learn(const uncoil_registers *frame, struct proofs *proofs, struct site *site,
                         struct ring_entry **entry);
