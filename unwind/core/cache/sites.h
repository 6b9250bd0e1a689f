/* Sites in the cache. */
#pragma once

#include "unwind/core/cache/entry.h"
#include "unwind/core/site/site.h"
#include "unwind/core/stack/reach.h"

/* A site's key is its return address. An interrupted address has a site of its own. */
#define KEY_INTERRUPTED (UINT64_C(1) << 62)

ALWAYS_INLINE uint64_t site_key(uint64_t pc, bool is_interrupted) {
  return is_interrupted ? pc ^ KEY_INTERRUPTED : pc;
}

/* Where a walk's next site is likely to be: after the last one that was recalled or kept. */
typedef const struct cache_entry *site_hint;

ALWAYS_INLINE bool cache_is_open(void) {
  return ring_is_open(cache);
}

/* Comes before any other use of the cache, and so serves to prepare a process's first walk. */
ALWAYS_INLINE void cache_open(void) {
  if (!cache_is_open()) {
    find_main_stack();
    ring_open(&cache);
  }
}

ALWAYS_INLINE site_hint site_home(uint64_t key) {
  return ring_home(cache, key);
}

/* How much of a site is wanted. Each has those before it too. The first is the step, but only if that
   needs no call, so that a small function need save no registers. */
enum site_part { SITE_PART_STEP_AT_HAND, SITE_PART_STEP, SITE_PART_LANDING, SITE_PART_ALL };

/* For a live frame at `pc`. Unless `stamp` is null, gives the value of the site's there. */
ALWAYS_INLINE bool site_recall(site_hint *hint, uint64_t pc, bool is_interrupted,
                               struct checked_stamps *checked, enum site_part part,
                               struct site *site, uint64_t *stamp) {
  const struct cache_entry *entry = *hint;
  uint32_t sequence;
  if (UNLIKELY(!entry_open(&entry, site_key(pc, is_interrupted), checked, pc + is_interrupted,
                           part != SITE_PART_STEP_AT_HAND, &sequence)))
    return false;
  site->shape = LOAD_RELAXED(entry->site.shape);
  site->cfa_offset = LOAD_RELAXED(entry->offset);
  const uint32_t packed = part >= SITE_PART_LANDING ? LOAD_RELAXED(entry->site.start_and_args) : 0;
  if (part >= SITE_PART_LANDING) {
    site->landing_pad = pc + (uint64_t)(int64_t)LOAD_RELAXED(entry->site.pad_distance);
    site->args_size = (uint8_t)packed * (uint64_t)SLOT_BYTES;
  }
  if (part == SITE_PART_ALL) {
    site->personality = LOAD_RELAXED(entry->site.personality);
    site->lsda = LOAD_RELAXED(entry->lsda);
    site->function_start = pc - (packed >> CHAR_BIT);
  }
  if (stamp != NULL)
    *stamp = LOAD_RELAXED(entry->stamp);
  if (UNLIKELY(!entry_was_steady(entry, sequence)))
    return false;
  *hint = entry + 1;
  return true;
}

/* Works a frame's site out from the tables, and says what it depends on. With UNCOIL_NO_TABLE the
   stamp is 0 unless the address is in a module's code. `predicts` is for throws. */
uncoil_status site_from_tables(const uncoil_registers *frame, struct checked_stamps *checked,
                               struct open_module *open, bool predicts, struct site *site,
                               struct stamp *stamp);

/* Caches it if it may, and then moves `*hint` past it. */
void site_keep(const uncoil_registers *frame, const struct site *site, struct stamp stamp,
               site_hint *hint);
