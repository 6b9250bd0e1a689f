/* Sites in the ring. A site's key is its lookup address plus one: usually the return address. */
#pragma once

#include "unwind/core/cache/ring.h"
#include "unwind/core/site/site.h"

ALWAYS_INLINE uint64_t distances_landing_pad(uint64_t distances, uint64_t key) {
  return key + (uint64_t)(int64_t)(int32_t)distances;
}

ALWAYS_INLINE uint64_t distances_args_size(uint64_t distances) {
  return (distances >> 56) * sizeof(uint64_t);
}

ALWAYS_INLINE void entry_copy_site(const struct ring_entry *entry, uint64_t key,
                                   struct site *site) {
  const uint64_t distances = LOAD_RELAXED(entry->site.distances);
  site->shape = LOAD_RELAXED(entry->site.shape);
  site->cfa_offset = LOAD_RELAXED(entry->offset);
  site->personality = LOAD_RELAXED(entry->site.personality);
  site->lsda = LOAD_RELAXED(entry->lsda);
  site->landing_pad = distances_landing_pad(distances, key);
  site->function_start = key - (distances >> 32 & 0xffffff);
  site->args_size = distances_args_size(distances);
}

/* The usual case of site_recall: the key is in `entry`, and the walk has proved its stamp already. */
ALWAYS_INLINE bool site_read(const struct ring_entry *entry, uint64_t key,
                             const struct proofs *proofs, struct site *site) {
  const uint32_t sequence = entry_begin_reading(entry);
  if (UNLIKELY(LOAD_RELAXED(entry->key) != key || !entry_is_proved(entry, proofs)))
    return false;
  entry_copy_site(entry, key, site);
  return entry_was_steady(entry, sequence);
}

/* The same for those who only step. */
ALWAYS_INLINE bool site_read_step(const struct ring_entry *entry, uint64_t key,
                                  const struct proofs *proofs, uint64_t *shape,
                                  uint32_t *cfa_offset) {
  const uint32_t sequence = entry_begin_reading(entry);
  if (UNLIKELY(LOAD_RELAXED(entry->key) != key || !entry_is_proved(entry, proofs)))
    return false;
  *shape = LOAD_RELAXED(entry->site.shape);
  *cfa_offset = LOAD_RELAXED(entry->offset);
  return entry_was_steady(entry, sequence);
}

/* `key` must belong to a live frame, whose module cannot be unloaded meanwhile. Gives the entry
   that the site came from, or null if there is none that holds. */
struct ring_entry *site_recall(uint64_t key, struct proofs *proofs, struct site *site);

/* Works out the frame's site from the tables, and caches it if it may. Sets `*entry` if it did. */
uncoil_status site_learn(const uncoil_registers *frame, struct proofs *proofs, struct site *site,
                         struct ring_entry **entry);
