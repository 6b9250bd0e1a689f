/* The warm route through either phase: over frames whose sites are cached, with all that a step waits
   for in the CPU's registers. It uses only the walk's registers and proofs. Where
   it cannot go on, warm_leave makes a whole walk of it, and the plain route carries on from there. */
#pragma once

#include "unwind/core/walk/walk.h"

enum { NOT_DESCRIBED = 1 }; /* No steady entry has an odd sequence number. */

struct warm {
  struct walk *walk;
  uint64_t sp, ip; /* The walk's are not kept up. */
  uint64_t depth, stack_limit;
  uint64_t proved; /* The stamp of the last frame's module, which the next is likely to share. */
  struct ring_entry *entry;  /* Where the frame's site should be. */
  uint64_t shape, distances; /* Of that site, once it is described. */
  uint32_t cfa_offset;
  uint32_t sequence; /* The entry's, once the site is described; until then NOT_DESCRIBED. */
};

ALWAYS_INLINE struct warm warm_begin(struct walk *walk, uint64_t ip, uint64_t sp,
                                     uint64_t stack_limit) {
  return (struct warm){.walk = walk,
                       .sp = sp,
                       .ip = ip,
                       .stack_limit = stack_limit,
                       .proved = walk->proofs.permanent,
                       .entry = ring_home(ip),
                       .sequence = NOT_DESCRIBED};
}

/* Of the frame that was stepped to last: the next entry is tried first, as in ring_guess. */
ALWAYS_INLINE void warm_guess(struct warm *warm) {
  warm->entry++;
  if (UNLIKELY(LOAD_RELAXED(warm->entry->key) != warm->ip))
    warm->entry = ring_home(warm->ip);
}

ALWAYS_INLINE bool warm_describe(struct warm *warm) {
  uint32_t sequence;
  warm->sequence = NOT_DESCRIBED;
  if (UNLIKELY(!entry_open(&warm->entry, warm->ip, &sequence)))
    return false;
  const struct ring_entry *entry = warm->entry;
  if (UNLIKELY(LOAD_RELAXED(entry->stamp) != warm->proved)) {
    const struct stamp stamp = {LOAD_RELAXED(entry->stamp), LOAD_RELAXED(entry->witness)};
    if (!entry_was_steady(entry, sequence) ||
        !stamp_holds(&warm->walk->proofs, stamp, warm->ip - 1))
      return false;
    if (stamp.value >= STAMP_PERMANENT)
      warm->proved = stamp.value;
  }
  warm->shape = LOAD_RELAXED(entry->site.shape);
  warm->distances = LOAD_RELAXED(entry->site.distances);
  warm->cfa_offset = LOAD_RELAXED(entry->offset);
  if (!entry_was_steady(entry, sequence))
    return false;
  warm->sequence = sequence;
  return true;
}

ALWAYS_INLINE bool warm_step(struct warm *warm) {
  uint64_t *value = warm->walk->registers.value;
  /* Above %rsp, since a regular site's offset is at least a slot. */
  uint64_t cfa = warm->sp + warm->cfa_offset;
  if (UNLIKELY((warm->shape & (SITE_IRREGULAR | SITE_CFA_FROM_RBP)) != 0)) {
    cfa = value[UNCOIL_RBP] + warm->cfa_offset;
    if (UNLIKELY((warm->shape & SITE_IRREGULAR) != 0 || cfa < warm->sp + SLOT_BYTES))
      return false;
  }
  if (UNLIKELY(cfa > warm->stack_limit))
    return false;
  shape_restore(warm->shape, cfa, value, NULL);
  warm->sp = cfa;
  warm->ip = load_word(cfa - SLOT_BYTES);
  warm->depth++;
  warm->sequence = NOT_DESCRIBED;
  return true;
}

/* Says whether the walk's frame is described. */
ALWAYS_INLINE bool warm_leave(const struct warm *warm) {
  struct walk *walk = warm->walk;
  walk->registers.value[UNCOIL_RSP] = warm->sp;
  walk->registers.value[UNCOIL_RIP] = warm->ip;
  walk_begin_at_call(walk, warm->stack_limit);
  walk->depth = warm->depth;
  if (warm->sequence == NOT_DESCRIBED)
    return false;
  walk->entry = warm->entry;
  entry_copy_site(warm->entry, warm->ip, &walk->site);
  return entry_was_steady(warm->entry, warm->sequence);
}
