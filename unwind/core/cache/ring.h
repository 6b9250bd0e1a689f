/* Where sites and answers are kept, for all threads. A hit writes nothing.

   Entries are handed out in order, round a ring, so that memory is touched only as it is needed; a
   hashed index of 16-bit entry numbers leads to them. The index is only a hint: an entry counts if
   its key matches, its sequence number was even and steady while it was read, and its stamp holds.
   A writer who finds the number odd gives up, so nobody waits, in a signal handler or after fork. */
#pragma once

#include "unwind/core/cache/stamp.h"

enum { RING_ENTRIES = 1 << 14, INDEX_BITS = 15, INDEX_SLOTS = 1 << INDEX_BITS };

struct ring_entry {
  _Atomic uint64_t key;
  _Atomic uint32_t sequence;
  _Atomic uint32_t offset; /* A site's cfa_offset; an answer's landing pad, less its site's key. */
  _Atomic uint64_t stamp;
  _Atomic uint64_t witness; /* A module's stamp has none, so there it is 0 or a caller hint. */
  _Atomic uint64_t lsda;
  union {
    struct {
      _Atomic uint64_t shape, personality;
      /* Landing pad less key: 32 bits. Key less function start: 24 bits. args_size / 8: 8 bits. */
      _Atomic uint64_t distances;
    } site;
    struct {
      _Atomic uint64_t word, type, type_stamp;
    } answer;
  };
};

/* The index grows downwards from the middle of a page, and the entries upwards, so that a process
   which seldom throws touches only that page. */
struct ring {
  uint8_t padding[PAGE_BYTES / 2];
  _Atomic uint16_t index[INDEX_SLOTS];
  /* The first stays empty, for an empty slot to lead to; the last, for ring_guess to look at. */
  struct ring_entry entries[RING_ENTRIES];
};

extern HIDDEN struct ring ring;

/* Minus the number of slots in use, a power of two. Relaxed: a stale value only causes a miss. */
extern HIDDEN _Atomic int64_t ring_first_slot;

/* Slots are numbered downwards from the entries, so that one register serves for both. Nearby keys
   never collide, nor do those at a regular stride. */
ALWAYS_INLINE int64_t ring_home_slot(uint64_t key) {
  return (int64_t)(key ^ key >> INDEX_BITS) | LOAD_RELAXED(ring_first_slot);
}

/* Where a key nearly always is, if it is anywhere. */
ALWAYS_INLINE struct ring_entry *ring_home(uint64_t key) {
  struct ring_entry *entries = ring.entries;
  __asm__("" : "+r"(entries)); /* Or GCC adds each offset from the ring by itself. */
  return entries + atomic_load_explicit((_Atomic uint16_t *)entries + ring_home_slot(key),
                                        memory_order_relaxed);
}

/* Entries lie in the order they were first met, so on a path that was walked before, a caller's
   follows its callee's. Trying that first lets the CPU run ahead, where a hash makes each step wait
   for the last. */
ALWAYS_INLINE struct ring_entry *ring_guess(struct ring_entry *previous, uint64_t key) {
  return LOAD_RELAXED(previous[1].key) == key ? previous + 1 : ring_home(key);
}

/* For a process's first walk, which is about to write here: a page that is read first faults twice. */
ALWAYS_INLINE void ring_touch(void) {
  atomic_fetch_or_explicit(&ring.entries[0].sequence, 0, memory_order_relaxed);
}

/* Looks everywhere that the key may be. Gives the empty entry if it is nowhere. */
struct ring_entry *ring_find(uint64_t key);

/* The sequence number to expect after reading; an odd one can never be met. */
ALWAYS_INLINE uint32_t entry_begin_reading(const struct ring_entry *entry) {
  const uint32_t sequence = LOAD_RELAXED(entry->sequence);
  atomic_thread_fence(memory_order_acquire);
  return sequence & ~UINT32_C(1);
}

ALWAYS_INLINE bool entry_was_steady(const struct ring_entry *entry, uint32_t sequence) {
  atomic_thread_fence(memory_order_acquire);
  return LIKELY(LOAD_RELAXED(entry->sequence) == sequence);
}

/* Begins reading the entry that has `key`, trying `*entry` first. False if there is none. */
ALWAYS_INLINE bool entry_open(struct ring_entry **entry, uint64_t key, uint32_t *sequence) {
  *sequence = entry_begin_reading(*entry);
  if (LIKELY(LOAD_RELAXED((*entry)->key) == key))
    return true;
  *entry = ring_find(key);
  *sequence = entry_begin_reading(*entry);
  return LOAD_RELAXED((*entry)->key) == key;
}

/* Whether the entry's stamp holds by what the walk has proved already. */
ALWAYS_INLINE bool entry_is_proved(const struct ring_entry *entry, const struct proofs *proofs) {
  return proofs_have(proofs, LOAD_RELAXED(entry->stamp));
}

/* No entry from here on has been handed out. */
struct ring_entry *ring_end(void);

/* Whether a new entry would evict nothing. */
bool ring_has_room(void);

/* False if it is being written. */
bool ring_lock(struct ring_entry *entry);

/* Takes the entry that has this key, or else the oldest. Null if it is being written. */
struct ring_entry *ring_begin_writing(uint64_t key, struct stamp stamp);
void ring_end_writing(struct ring_entry *entry);
