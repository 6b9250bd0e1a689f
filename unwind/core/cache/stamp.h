/* Proof that what was learnt about an address still holds. A stale row is the worst bug that we
   can have, so every cached row carries a stamp, and is used only if the stamp can be made again.

   Where the code is       The stamp                     The witness
   permanent module        the epoch                     none
   module with a build id  hash of id, base and epoch    the id's offset; the bound personality
   any other module        hash of FDE, CIE and epoch    the FDE's address
   registered              the entry's stamp             the entry's address

   The epoch changes only when code is registered over a module's own. */
#pragma once

#include "unwind/core/step/lookup.h"

enum stamp_kind { STAMP_REGISTERED, STAMP_PERMANENT, STAMP_BUILD_ID, STAMP_CONTENTS };
enum { STAMP_KIND_SHIFT = 62, WITNESS_OFFSET_SHIFT = 48 };

struct stamp {
  uint64_t value;
  uint64_t witness;
};

/* What one walk has checked. Its frames are live, so their modules stay loaded until it ends. */
struct stamp_memo {
  uint64_t permanent;   /* Read once, before any lookup, so no row outlives its epoch. */
  uint64_t build_id;    /* The last such stamp that held, or `permanent`. */
  uint64_t place;       /* Where that stamp's module and id are, packed; or 0. */
  struct reader frames; /* The last segment of FDEs that was seen to be mapped. */
};

ALWAYS_INLINE enum stamp_kind stamp_kind_of(uint64_t value) {
  return (enum stamp_kind)(value >> STAMP_KIND_SHIFT);
}

ALWAYS_INLINE bool stamp_is_of_first_epoch(uint64_t permanent) {
  return permanent == (uint64_t)STAMP_PERMANENT << STAMP_KIND_SHIFT;
}

ALWAYS_INLINE void stamp_memo_init(struct stamp_memo *memo) {
  memo->permanent = memo->build_id = atomic_load_explicit(&registry_epoch, memory_order_acquire) |
                                     (uint64_t)STAMP_PERMANENT << STAMP_KIND_SHIFT;
  memo->place = 0;
  memo->frames.at = memo->frames.end = NULL;
}

/* A place is the module's first page, its count of pages, and the id's offset in fours. */
enum { PLACE_OFFSET_BITS = 10, PLACE_COUNT_BITS = 18 };

ALWAYS_INLINE uint64_t place_base(uint64_t place) {
  return (place >> (PLACE_COUNT_BITS + PLACE_OFFSET_BITS)) * PAGE_BYTES;
}

ALWAYS_INLINE bool place_holds(uint64_t place, uint64_t address) {
  const uint64_t pages = place >> PLACE_OFFSET_BITS & ((1 << PLACE_COUNT_BITS) - 1);
  return address - place_base(place) < pages * PAGE_BYTES;
}

/* Reads the build id at a place that is known to be mapped still, without asking the loader. */
void stamp_memo_adopt(struct stamp_memo *memo, uint64_t place);

/* The build-id stamp of the module at `address`, if the walk has checked it; or 0. */
static inline uint64_t stamp_memo_at(const struct stamp_memo *memo, uint64_t address) {
  return place_holds(memo->place, address) ? memo->build_id : 0;
}

/* The stamp for what `lookup` found at an address that a live frame is using. */
struct stamp stamp_make(struct stamp_memo *memo, const struct lookup *lookup, uint64_t address);

/* Whether the stamp also vouches for the LSDA, and so for a shortcut taken from it. */
static inline bool stamp_covers_lsda(struct stamp stamp) {
  return stamp_kind_of(stamp.value) == STAMP_PERMANENT ||
         stamp_kind_of(stamp.value) == STAMP_BUILD_ID;
}

/* Even the same file can come back with its personality slot bound elsewhere, so a row that relies
   on what the slot holds keeps that too. Libraries are never mapped above 2^48. */
static inline struct stamp stamp_with_binding(struct stamp stamp, uint64_t slot) {
  stamp.witness |= load_word(slot) & ((UINT64_C(1) << WITNESS_OFFSET_SHIFT) - 1);
  return stamp;
}

/* Only to be asked once the stamp is known to hold, or the slot may be unmapped. */
ALWAYS_INLINE bool stamp_binding_holds(uint64_t witness, uint64_t slot) {
  return (witness ^ load_word(slot)) << (64 - WITNESS_OFFSET_SHIFT) == 0;
}

/* Whether a stamp made for `address`, which a live frame is using, still holds. */
bool stamp_holds(struct stamp_memo *memo, struct stamp stamp, uint64_t address);
