#include "unwind/core/cache/row_cache.h"

#include "unwind/core/base/system.h"

#define STORE_RELAXED(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

enum {
  /* A key's row is listed at its home slot, or at one of the others in the same group. */
  WAYS = 8,
  ROWS_IN_USE = CACHE_ROWS - 2,
  /* Past this many rows more are likely, and one call for many pages beats a fault for each. */
  POPULATE_ROWS = 256,
  /* By now most of the index's pages are about to fault twice: on a read, and on a write. */
  POPULATE_INDEX_AT = 8,
};

_Static_assert(sizeof(struct cached_row) == CACHE_LINE_BYTES, "a row is one cache line");

_Alignas(PAGE_BYTES) struct row_cache row_cache;

/* How many rows have been handed out. Relaxed: the sequence numbers settle any clash. */
static START_UP_DATA struct { _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t count; } rows_taken;

/* The number of the row that has this key now, or 0. */
ALWAYS_INLINE uint16_t find_number(uint64_t key) {
  const uint32_t home = row_cache_home(key);
#pragma GCC unroll 8
  for (uint32_t way = 0; way < WAYS; way++) {
    const uint16_t number = LOAD_RELAXED(row_cache.index[home ^ way]);
    if (LOAD_RELAXED(row_cache.rows[number].key) == key)
      return number;
  }
  return 0;
}

uint64_t row_cache_find(uint64_t key, struct stamp_memo *memo, struct row *row) {
  struct cached_row *cached = &row_cache.rows[find_number(key)];
  const uint32_t sequence = cached_row_begin(cached);
  row->cached = NULL;
  if (LOAD_RELAXED(cached->key) != key)
    return 0;
  const struct stamp stamp = {LOAD_RELAXED(cached->stamp), LOAD_RELAXED(cached->witness)};
  row->shape = LOAD_RELAXED(cached->shape);
  row->cfa_offset = LOAD_RELAXED(cached->cfa_words) * (uint32_t)sizeof(uint64_t);
  cached_row_read_details(cached, key, row);
  if (!cached_row_was_steady(cached, sequence))
    return 0;
  const bool holds =
      stamp.value == memo->permanent ||
      (stamp_holds(memo, stamp, key - 1) && (!row_needs_binding(row->shape, stamp.value) ||
                                             stamp_binding_holds(stamp.witness, row->personality)));
  return holds ? stamp.value : 0;
}

static uint16_t take_row(void) {
  const uint64_t count = atomic_fetch_add_explicit(&rows_taken.count, 1, memory_order_relaxed);
  const uint16_t number = (uint16_t)(1 + count % ROWS_IN_USE);
  if (count < ROWS_IN_USE && number % POPULATE_ROWS == 0)
    system_populate(&row_cache.rows[number], POPULATE_ROWS * sizeof(struct cached_row));
  if (count == POPULATE_INDEX_AT)
    system_populate(row_cache.index, sizeof row_cache.index);
  return number;
}

static void unlist(uint64_t key, uint16_t number) {
  const uint32_t home = row_cache_home(key);
  for (uint32_t way = 0; way < WAYS; way++)
    if (LOAD_RELAXED(row_cache.index[home ^ way]) == number)
      STORE_RELAXED(row_cache.index[home ^ way], 0);
}

static void list(uint64_t key, uint16_t number) {
  const uint32_t home = row_cache_home(key);
  uint32_t way = 0;
  while (way < WAYS && LOAD_RELAXED(row_cache.index[home ^ way]) != 0)
    way++;
  STORE_RELAXED(row_cache.index[home ^ (way < WAYS ? way : number % WAYS)], number);
}

static bool pack_offsets(uint64_t key, const struct row *row, uint64_t *offsets) {
  const uint64_t pad = (row->shape & ROW_CLEANUP) != 0 ? row->landing_pad - key : row->excerpt;
  const uint64_t start = key - row->function_start;
  const uint64_t args_words = row->args_size / sizeof(uint64_t);
  *offsets = (uint32_t)pad | start << 32 | args_words << 56;
  return (int64_t)pad == (int32_t)pad && start >> 24 == 0 && args_words <= UINT8_MAX &&
         row->args_size % sizeof(uint64_t) == 0;
}

struct cached_row *row_cache_add(uint64_t key, const struct row *row, struct stamp stamp,
                                 struct cached_row *stale) {
  uint64_t offsets;
  if (!pack_offsets(key, row, &offsets))
    return NULL;
  const uint16_t number = stale != NULL ? (uint16_t)(stale - row_cache.rows) : take_row();
  struct cached_row *cached = &row_cache.rows[number];
  /* Making it odd is the lock. A write comes first, so that a new page faults only once. */
  if ((atomic_fetch_or_explicit(&cached->sequence, 1, memory_order_acquire) & 1) != 0)
    return NULL;
  atomic_thread_fence(memory_order_release);
  const uint64_t old_key = LOAD_RELAXED(cached->key);
  STORE_RELAXED(cached->key, key);
  STORE_RELAXED(cached->cfa_words, (uint16_t)(row->cfa_offset / sizeof(uint64_t)));
  STORE_RELAXED(cached->resume_row, 0);
  STORE_RELAXED(cached->shape, row->shape);
  STORE_RELAXED(cached->stamp, stamp.value);
  STORE_RELAXED(cached->witness, stamp.witness);
  STORE_RELAXED(cached->personality, row->personality);
  STORE_RELAXED(cached->lsda, row->lsda);
  STORE_RELAXED(cached->offsets, offsets);
  atomic_store_explicit(&cached->sequence, LOAD_RELAXED(cached->sequence) + 1,
                        memory_order_release);
  if (stale != NULL && old_key == key)
    return cached;
  if (old_key != 0)
    unlist(old_key, number);
  list(key, number);
  return cached;
}
