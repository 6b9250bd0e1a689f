/* A stale site is the worst bug that we can have. So each entry of a cache carries a stamp, which says
   what it was learnt from, and is used only if the same stamp can be made again.

   Where the code is     The stamp's value
   a permanent module    STAMP_PERMANENT and `code_changes`
   any other module      STAMP_LOADED, `code_changes` and the module's load number
   registered code       what registry_stamp gives */
#pragma once

#include "unwind/core/site/lookup.h"

#define STAMP_PERMANENT (UINT64_C(1) << 62)
#define STAMP_LOADED (UINT64_C(1) << 63)
enum { STAMP_LOAD_BITS = 40, STAMP_CHANGE_BITS = 22 };

struct stamp {
  uint64_t value;                 /* 0 never holds. */
  const struct code_range *range; /* For registered code. */
};

/* The stamps that one walk has found to hold. Its frames are live, so their modules stay loaded. */
struct checked_stamps {
  uint64_t permanent; /* Read before any lookup, so that nothing learnt outlives a later change. */
  uint64_t loaded[2]; /* The last two; until then, `permanent` too. */
};

ALWAYS_INLINE void checked_init(struct checked_stamps *checked) {
  checked->permanent = checked->loaded[0] = checked->loaded[1] =
      atomic_load_explicit(&code_changes, memory_order_acquire) | STAMP_PERMANENT;
}

ALWAYS_INLINE bool checked_has(const struct checked_stamps *checked, uint64_t value) {
  return LIKELY(value == checked->permanent) || value == checked->loaded[0] ||
         value == checked->loaded[1];
}

/* The stamp of a module that is in use, which is then a checked one. 0 if its load is unknown. */
ALWAYS_INLINE uint64_t stamp_of_load(struct checked_stamps *checked, uint64_t load) {
  const uint64_t changes = checked->permanent - STAMP_PERMANENT;
  if (UNLIKELY((load - 1) >> STAMP_LOAD_BITS != 0 || changes >> STAMP_CHANGE_BITS != 0))
    return load == LOAD_PERMANENT ? checked->permanent : 0;
  const uint64_t value = STAMP_LOADED | changes << STAMP_LOAD_BITS | (load - 1);
  if (value != checked->loaded[0]) {
    checked->loaded[1] = checked->loaded[0];
    checked->loaded[0] = value;
  }
  return value;
}

/* Whether the module at `address`, which is in use, still has that stamp. Asks the loader once. */
ALWAYS_INLINE bool module_stamp_holds(struct checked_stamps *checked, uint64_t value,
                                      uint64_t address) {
  return checked_has(checked, value) ||
         (value >= STAMP_LOADED && stamp_of_load(checked, module_load_number(address)) == value);
}

/* Ends all that is cached of any module. */
static inline void cache_forget(void) {
  atomic_fetch_add(&code_changes, 1);
}

static inline bool cache_forgot_since(const struct checked_stamps *checked) {
  return (code_changes | STAMP_PERMANENT) != checked->permanent;
}
