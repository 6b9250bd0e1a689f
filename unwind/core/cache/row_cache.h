/* Address -> row, shared by all threads. A hit writes nothing that another thread reads.

   Rows are handed out in order, round a ring, so that memory is touched only as it is needed; a
   hashed index of 16-bit row numbers leads to them. The index is only a hint: a row counts if its
   key matches, its sequence number was even and steady while it was read, and its stamp holds.
   A writer who finds the number odd gives up, so nobody waits, in a signal handler or after fork. */
#pragma once

#include "unwind/core/cache/row.h"
#include "unwind/core/cache/stamp.h"

enum { CACHE_ROWS = 1 << 14, CACHE_INDEX_BITS = 15 };

struct cached_row {
  _Atomic uint64_t key; /* The lookup address plus one: usually the return address itself. */
  _Atomic uint32_t sequence;
  _Atomic uint16_t cfa_words;
  /* 0, or the number of the row where this one's landing pad called _Unwind_Resume. A hint, set
     once and outside the sequence number's care. */
  _Atomic uint16_t resume_row;
  _Atomic uint64_t shape;
  _Atomic uint64_t stamp, witness;
  _Atomic uint64_t personality, lsda;
  /* Landing pad less key, or the excerpt: 32 bits. Key less function start: 24 bits.
     args_size / 8: 8 bits. */
  _Atomic uint64_t offsets;
};

struct row_cache {
  /* The first stays empty, for an empty index slot to lead to; the last, for a guess to. */
  struct cached_row rows[CACHE_ROWS];
  _Atomic uint16_t index[1 << CACHE_INDEX_BITS];
};

extern HIDDEN struct row_cache row_cache;

#define LOAD_RELAXED(place) atomic_load_explicit(&(place), memory_order_relaxed)

ALWAYS_INLINE uint32_t row_cache_home(uint64_t key) {
  return fold_address(key, CACHE_INDEX_BITS);
}

ALWAYS_INLINE void cached_row_read_details(struct cached_row *cached, uint64_t key,
                                           struct row *row) {
  const uint64_t offsets = LOAD_RELAXED(cached->offsets);
  row->personality = LOAD_RELAXED(cached->personality);
  row->lsda = LOAD_RELAXED(cached->lsda);
  row->landing_pad = key + (uint64_t)(int64_t)(int32_t)offsets;
  row->function_start = key - (offsets >> 32 & 0xffffff);
  row->excerpt = (uint32_t)offsets;
  row->cached = cached;
  row->args_size = (offsets >> 56) * sizeof(uint64_t);
}

/* The sequence number to expect after reading; an odd one can never be met. */
ALWAYS_INLINE uint32_t cached_row_begin(const struct cached_row *cached) {
  return atomic_load_explicit(&cached->sequence, memory_order_acquire) & ~UINT32_C(1);
}

ALWAYS_INLINE bool cached_row_was_steady(const struct cached_row *cached, uint32_t sequence) {
  atomic_thread_fence(memory_order_acquire);
  return LOAD_RELAXED(cached->sequence) == sequence;
}

/* A shortcut or an excerpt was proved for one personality, and the row's slot must still hold it.
   Only a build-id stamp lets a row outlast the loader's binding. */
ALWAYS_INLINE bool row_needs_binding(uint64_t shape, uint64_t stamp) {
  return (shape & ROW_PERSONALITY_IS_SLOT) != 0 && stamp_kind_of(stamp) == STAMP_BUILD_ID;
}

/* How to step from a frame: the part of a row that every frame needs. */
struct stride {
  uint64_t shape;
  uint32_t cfa_offset;
};

/* Where to look for a key. Rows lie in the order they were first met, so on a path that was walked
   before, the caller's follows the callee's. Trying that first lets the CPU run ahead, where a hash
   makes each step wait for the last. `previous` may be null. */
ALWAYS_INLINE struct cached_row *row_cache_guess(struct cached_row *previous, uint64_t key) {
  struct cached_row *cached =
      previous != NULL && LOAD_RELAXED(previous[1].key) == key
          ? previous + 1
          : &row_cache.rows[LOAD_RELAXED(row_cache.index[row_cache_home(key)])];
  __asm__("" : "+r"(cached)); /* Or GCC spends a register on each field's offset from the table. */
  return cached;
}

ALWAYS_INLINE struct cached_row *cached_row_at_resume(const struct cached_row *landed) {
  return &row_cache.rows[LOAD_RELAXED(landed->resume_row)];
}

/* For phase 1, which has time to spare while it waits for the next row. Harmless on any row. */
ALWAYS_INLINE void cached_row_prefetch_cleanup(const struct cached_row *cached, uint64_t key) {
  __builtin_prefetch(cached_row_at_resume(cached));
  __builtin_prefetch(pointer_at(key + (uint64_t)(int32_t)LOAD_RELAXED(cached->offsets)), 0, 2);
}

static inline void cached_row_note_resume(struct cached_row *landed,
                                          const struct cached_row *resumed) {
  if (landed != NULL && resumed != NULL && LOAD_RELAXED(landed->resume_row) == 0)
    atomic_store_explicit(&landed->resume_row, (uint16_t)(resumed - row_cache.rows),
                          memory_order_relaxed);
}

/* The common case of row_cache_find: the guess is right, and the walk knows the row's stamp.
   Fills in `details` only if the shape has one of the `wanted` flags, or `wanted` is ROW_ANY. */
ALWAYS_INLINE bool row_cache_try(struct cached_row *cached, uint64_t key,
                                 const struct stamp_memo *memo, uint32_t wanted,
                                 struct stride *stride, struct row *details) {
  const uint32_t sequence = cached_row_begin(cached);
  if (UNLIKELY(LOAD_RELAXED(cached->key) != key))
    return false;
  stride->cfa_offset = LOAD_RELAXED(cached->cfa_words) * (uint32_t)sizeof(uint64_t);
  stride->shape = LOAD_RELAXED(cached->shape);
  const uint64_t stamp = LOAD_RELAXED(cached->stamp);
  if (UNLIKELY(stamp != memo->permanent)) {
    const uint64_t witness = LOAD_RELAXED(cached->witness);
    const uint64_t slot = LOAD_RELAXED(cached->personality);
    if (stamp != memo->build_id || !cached_row_was_steady(cached, sequence) ||
        ((stride->shape & ROW_PERSONALITY_IS_SLOT) != 0 && !stamp_binding_holds(witness, slot)))
      return false;
  }
  if (wanted == ROW_ANY || (stride->shape & wanted) != 0)
    cached_row_read_details(cached, key, details);
  return LIKELY(cached_row_was_steady(cached, sequence));
}

/* `key` must belong to a live frame, whose module cannot be unloaded meanwhile. Returns the
   row's stamp, or 0 if there is no row that holds; `row->cached` is then null, or a stale row. */
uint64_t row_cache_find(uint64_t key, struct stamp_memo *memo, struct row *row);

/* Writes over `stale` if that is not null. Returns where the row went: null if it does not fit, or
   its place is being written. */
struct cached_row *row_cache_add(uint64_t key, const struct row *row, struct stamp stamp,
                                 struct cached_row *stale);
