/* The cache of array backtraces, which follow only the program counter and the stack and frame
   pointers. An outline takes a quarter of the room that a site does. Throws never touch it.

   One count of overwritten entries serves for all (ring.h), and readers compare it at a walk's end.
   What they misread meanwhile does no harm, since every read of the stack is bounded. */
#pragma once

#include "unwind/core/cache/sites.h"

enum outline_kind {
  OUTLINE_FROM_SP,   /* By the outline, with a CFA that is based on the stack pointer. */
  OUTLINE_FROM_FP,   /* The same with the frame pointer. */
  OUTLINE_OUTERMOST, /* These three are as in a site. */
  OUTLINE_SIGNAL,
  OUTLINE_REALIGNED, /* In place of an outline, it has the site's cfa_offset. */
  OUTLINE_NO_TABLE,
  OUTLINE_COMPLEX, /* It needs a walk with every register. */
  OUTLINE_KIND_MASK = 7,
};

struct tagged_outline {
  uint32_t outline;
  uint32_t tag; /* A short form of the stamp, or 0 if it has none, plus the kind. */
};

struct outline_entry {
  _Atomic uint64_t key; /* As a site's. */
  _Atomic uint32_t outline, tag;
};

extern HIDDEN struct outline_memory { RING_MEMORY(struct outline_entry); } outline_memory;
extern HIDDEN struct ring_counts outline_counts;
extern HIDDEN _Atomic uint64_t outlines_overwritten;
static const struct ring outlines = {outline_memory.entries, sizeof(struct outline_entry),
                                     &outline_counts};

typedef const struct outline_entry *outline_hint;

/* 0 for registered code, and for a stamp that does not fit. */
ALWAYS_INLINE uint32_t tag_of_stamp(uint64_t stamp) {
  enum {
    TAG_SHIFT = 3,
    LOAD_BITS = 18,
    CHANGE_BITS = 10,
    IS_LOADED = 1 << (LOAD_BITS + CHANGE_BITS)
  };
  if (stamp - STAMP_PERMANENT < IS_LOADED - 1)
    return (uint32_t)(stamp + 1) << TAG_SHIFT;
  const uint64_t changes = (stamp - STAMP_LOADED) >> STAMP_LOAD_BITS;
  const uint64_t load = stamp % (UINT64_C(1) << STAMP_LOAD_BITS);
  return changes >> CHANGE_BITS != 0 || load >> LOAD_BITS != 0
             ? 0
             : (uint32_t)(IS_LOADED | changes << LOAD_BITS | load) << TAG_SHIFT;
}

/* Gives what outlines_were_steady needs. */
ALWAYS_INLINE uint64_t outlines_begin_reading(void) {
  if (!ring_is_open(outlines))
    ring_open(&outlines);
  return atomic_load_explicit(&outlines_overwritten, memory_order_acquire);
}

ALWAYS_INLINE bool outlines_were_steady(uint64_t overwritten) {
  atomic_thread_fence(memory_order_acquire);
  return LIKELY(LOAD_RELAXED(outlines_overwritten) == overwritten);
}

ALWAYS_INLINE outline_hint outline_home(uint64_t key) {
  return ring_home(outlines, key);
}

/* A small table that stays near the CPU, of the CFA offset in slots that was last seen in each stretch
   of code. It may be wrong, but it lets a walk on a new path run ahead of its lookups. */
enum { LIKELY_STRETCH_BYTES = 32, LIKELY_OFFSETS = 1 << 14 };
extern HIDDEN _Atomic uint8_t likely_offsets[LIKELY_OFFSETS];

ALWAYS_INLINE _Atomic uint8_t *likely_offset(uint64_t key) {
  return &likely_offsets[key / LIKELY_STRETCH_BYTES % LIKELY_OFFSETS];
}

/* Tries `*hint` first, and moves it past the entry that it finds. `*cfa_offset` is the outline's. */
ALWAYS_INLINE bool outline_recall(outline_hint *hint, uint64_t key, struct tagged_outline *kept,
                                  uint64_t *cfa_offset) {
  const struct outline_entry *entry = *hint;
  const bool is_next = LIKELY(entry_has_key(entry, key));
  if (!is_next && UNLIKELY(!entry_has_key(entry = outline_home(key), key)) &&
      !entry_has_key(entry = ring_find(&outlines, key), key))
    return false;
  *kept = (struct tagged_outline){LOAD_RELAXED(entry->outline), LOAD_RELAXED(entry->tag)};
  *cfa_offset = outline_cfa_offset(kept->outline);
  *hint = entry + 1;
  if (!is_next) {
    const uint64_t likely = LOAD_RELAXED(*likely_offset(key)) * (uint64_t)SLOT_BYTES;
    uint64_t same = likely;
    __asm__("" : "+r"(same)); /* Or the compiler would use the outline's, which comes later. */
    if (LIKELY(likely == *cfa_offset))
      __asm__ volatile("" : "=r"(*cfa_offset) : "0"(same));
  }
  return true;
}

/* Whether an outline that was recalled for a live frame's `address` is of the code that is there now. */
ALWAYS_INLINE bool outline_holds(struct tagged_outline kept, struct checked_stamps *checked,
                                 uint64_t address) {
  const uint32_t tag = kept.tag & ~(uint32_t)OUTLINE_KIND_MASK;
  return tag != 0 &&
         (tag == tag_of_stamp(checked->permanent) || tag == tag_of_stamp(checked->loaded[0]) ||
          tag == tag_of_stamp(checked->loaded[1]) ||
          tag == tag_of_stamp(stamp_of_load(checked, module_load_number(address))));
}

struct tagged_outline outline_of_site(const struct site *site, uint64_t stamp);

/* Caches it if it may, and then moves `*hint` past it. False if it has no stamp. */
bool outline_keep(uint64_t key, struct tagged_outline kept, outline_hint *hint);
