/* The cache of array backtraces, which follow only the program counter and the stack and frame
   pointers. Such a step takes a quarter of the room that a site does. Throws never touch it.

   Readers check nothing for each entry but its key and stamp. Instead, a count rises whenever an entry
   is overwritten, and they compare that at the walk's end. What they misread meanwhile does no harm,
   since every read of the stack is bounded. */
#pragma once

#include "unwind/core/cache/sites.h"

enum step_kind {
  STEP_FROM_SP,   /* By the outline, with a CFA that is based on the stack pointer. */
  STEP_FROM_FP,   /* The same with the frame pointer. */
  STEP_OUTERMOST, /* These three are as in a site. */
  STEP_SIGNAL,
  STEP_REALIGNED, /* In place of an outline, it has the site's cfa_offset. */
  STEP_NO_TABLE,
  STEP_COMPLEX, /* It needs a walk with every register. */
  STEP_KIND_MASK = 7,
};

struct step {
  uint32_t outline;
  uint32_t tag; /* A short form of the stamp, or 0 if it has none, plus the kind. */
};

struct step_entry {
  _Atomic uint64_t key; /* As a site's. Stored last, with release order. */
  _Atomic uint32_t outline, tag;
};

extern HIDDEN struct step_memory { RING_MEMORY(struct step_entry); } step_memory;
extern HIDDEN struct ring_counts step_counts;
extern HIDDEN _Atomic uint64_t steps_overwritten;
static const struct ring steps = {step_memory.entries, sizeof(struct step_entry), &step_counts};

typedef const struct step_entry *step_hint;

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

/* Gives what steps_were_steady needs. */
ALWAYS_INLINE uint64_t steps_begin_reading(void) {
  if (!ring_is_open(steps))
    ring_open(&steps);
  return atomic_load_explicit(&steps_overwritten, memory_order_acquire);
}

ALWAYS_INLINE bool steps_were_steady(uint64_t overwritten) {
  atomic_thread_fence(memory_order_acquire);
  return LIKELY(LOAD_RELAXED(steps_overwritten) == overwritten);
}

ALWAYS_INLINE step_hint step_home(uint64_t key) {
  return ring_home(steps, key);
}

ALWAYS_INLINE bool step_entry_has(const struct step_entry *entry, uint64_t key) {
  return atomic_load_explicit(&entry->key, memory_order_acquire) == key;
}

/* Tries `*hint`, then the key's home, and if `is_thorough` all else. Moves `*hint` past the entry. */
ALWAYS_INLINE bool step_recall(step_hint *hint, uint64_t key, bool is_thorough, struct step *step) {
  const struct step_entry *entry = *hint;
  if (UNLIKELY(!step_entry_has(entry, key)) && !step_entry_has(entry = step_home(key), key) &&
      !(is_thorough && step_entry_has(entry = ring_find(&steps, key), key)))
    return false;
  *step = (struct step){LOAD_RELAXED(entry->outline), LOAD_RELAXED(entry->tag)};
  *hint = entry + 1;
  return true;
}

/* Whether a step that was recalled for a live frame's `address` is of the code that is there now. */
ALWAYS_INLINE bool step_holds(struct step step, struct checked_stamps *checked, uint64_t address) {
  const uint32_t tag = step.tag & ~(uint32_t)STEP_KIND_MASK;
  return tag != 0 &&
         (tag == tag_of_stamp(checked->permanent) || tag == tag_of_stamp(checked->loaded[0]) ||
          tag == tag_of_stamp(checked->loaded[1]) ||
          tag == tag_of_stamp(stamp_of_load(checked, module_load_number(address))));
}

struct step step_of_site(const struct site *site, uint64_t stamp);

/* Caches it if it may, and then moves `*hint` past it. False if it has no stamp. */
bool step_keep(uint64_t key, struct step step, step_hint *hint);
