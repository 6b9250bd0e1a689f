/* The layout of both caches: that of sites and answers (sites.h), and that of array backtraces.

   Entries are handed out in order, round a ring, so memory is touched only as it is needed, and on a
   path that was walked before, a caller's entry follows its callee's. Readers try that one first,
   which lets the CPU run ahead where a hash would make each step wait for the last. Otherwise an
   index of 16-bit entry numbers leads to it. The index is only a hint: an entry begins with its key.

   Nobody ever waits, in a signal handler or after fork. A writer takes an entry's key away, raises a
   count, fills the entry in, and stores the new key; one who finds the key taken gives up. A reader
   loads the count, the key and then the rest, and believes them if the count has not changed. */
#pragma once

#include "unwind/arch/cpu.h"

enum { RING_ENTRIES = 1 << 14, INDEX_BITS = 15, INDEX_PLACES = 1 << INDEX_BITS };

struct ring_counts {
  /* Minus the number of the index's places in use, a power of two; 0 before the first walk. Relaxed:
     a stale value only causes a miss. */
  _Atomic int64_t first_place;
  /* How many entries have been handed out. Writers may race: they lock the entry itself. */
  _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t taken;
};

/* The index grows downwards from the middle of a page, and the entries upwards, so that a process
   which seldom unwinds touches only that page. The first entry stays empty, for an empty place to
   lead to; so does the last, as the one after all others. */
#define RING_MEMORY(entry_type)                                                                    \
  _Alignas(PAGE_BYTES) uint8_t padding[PAGE_BYTES / 2];                                            \
  _Atomic uint16_t index[INDEX_PLACES];                                                            \
  entry_type entries[RING_ENTRIES]

struct ring {
  void *entries;
  uint64_t entry_bytes;
  struct ring_counts *counts;
};

/* Places are numbered downwards from the entries, so that one register serves for both. Nearby keys
   never collide, nor do those at a regular stride. */
ALWAYS_INLINE int64_t ring_home_place(struct ring ring, uint64_t key) {
  key /= INSTRUCTION_ALIGNMENT;
  return (int64_t)(key ^ key >> INDEX_BITS) | LOAD_RELAXED(ring.counts->first_place);
}

/* Where a key nearly always is, if it is anywhere. The ring must be open. */
ALWAYS_INLINE void *ring_home(struct ring ring, uint64_t key) {
  _Atomic uint16_t *index_end = ring.entries;
  __asm__("" : "+r"(index_end)); /* Or GCC adds each offset from the ring by itself. */
  return (char *)index_end +
         atomic_load_explicit(index_end + ring_home_place(ring, key), memory_order_relaxed) *
             ring.entry_bytes;
}

ALWAYS_INLINE bool ring_is_open(struct ring ring) {
  return LIKELY(LOAD_RELAXED(ring.counts->first_place) != 0);
}

/* For the first walk that uses it. */
COLD void ring_open(const struct ring *ring);

/* Looks everywhere that the key may be. Gives the empty entry if it is nowhere. */
void *ring_find(const struct ring *ring, uint64_t key);

ALWAYS_INLINE bool entry_has_key(const void *entry, uint64_t key) {
  return atomic_load_explicit((const _Atomic uint64_t *)entry, memory_order_acquire) == key;
}

/* Takes the entry that has this key, or else the oldest, and lists it under the key. Null if it is
   being written. Says whether it had a key before. */
void *ring_begin_writing(const struct ring *ring, uint64_t key, bool *had_key);

ALWAYS_INLINE void ring_end_writing(void *entry, uint64_t key) {
  atomic_store_explicit((_Atomic uint64_t *)entry, key, memory_order_release);
}

/* Whether a new entry would evict nothing. */
bool ring_has_room(const struct ring *ring);
