#include "unwind/core/cache/ring.h"

enum {
  WAYS = 8, /* A key is listed at its home, or at another place in the same group of this many. */
  ENTRIES_IN_USE = RING_ENTRIES - 2,
  /* Until it has its full size the index is kept this sparse, so that most keys are at home. */
  PLACES_PER_ENTRY = 8,
  SMALL_INDEX = 1 << 10,
  MEDIUM_INDEX = 1 << 12,
};

/* No address is like this, and no junk is likely to be. */
#define KEY_TAKEN UINT64_C(0x3b8f5e21c7d4a693)

static _Atomic uint16_t *place_at(const struct ring *ring, int64_t place) {
  return (_Atomic uint16_t *)ring->entries + place;
}

static _Atomic uint64_t *key_of(const struct ring *ring, uint64_t number) {
  return (_Atomic uint64_t *)((char *)ring->entries + number * ring->entry_bytes);
}

/* A page that is read before it is written faults twice. */
static void touch(_Atomic uint64_t *word) {
  atomic_fetch_or_explicit(word, 0, memory_order_relaxed);
}

void ring_open(const struct ring *ring) {
  touch(key_of(ring, 0));
  atomic_compare_exchange_strong(&ring->counts->first_place, &(int64_t){0}, -SMALL_INDEX);
}

/* An empty place ends the search. Eviction can leave one before a key, which is then added again. */
ALWAYS_INLINE uint16_t find_number(const struct ring *ring, uint64_t key) {
  const int64_t home = ring_home_place(*ring, key);
  for (int64_t way = 0; way < WAYS; way++) {
    const uint16_t number = LOAD_RELAXED(*place_at(ring, home ^ way));
    if (number == 0 || LOAD_RELAXED(*key_of(ring, number)) == key)
      return number;
  }
  return 0;
}

void *ring_find(const struct ring *ring, uint64_t key) {
  return (void *)key_of(ring, find_number(ring, key));
}

/* False if it had to take another key's place. */
ALWAYS_INLINE bool list(const struct ring *ring, uint64_t key, uint16_t number) {
  const int64_t home = ring_home_place(*ring, key);
  int64_t way = 0;
  while (way < WAYS && LOAD_RELAXED(*place_at(ring, home ^ way)) != 0)
    way++;
  STORE_RELAXED(*place_at(ring, home ^ (way < WAYS ? way : number % WAYS)), number);
  return way < WAYS;
}

/* Readers miss meanwhile, and add again what they miss, which does no harm. */
static NOINLINE void grow_index(const struct ring *ring, int64_t places) {
  const int64_t old_first = LOAD_RELAXED(ring->counts->first_place);
  const uint64_t taken = LOAD_RELAXED(ring->counts->taken);
  if (old_first <= -places)
    return;
  for (int64_t place = -places; place < old_first; place += SMALL_INDEX)
    STORE_RELAXED(*place_at(ring, place), 0); /* As in touch. */
  STORE_RELAXED(ring->counts->first_place, -places);
  for (int64_t place = old_first; place < 0; place++)
    STORE_RELAXED(*place_at(ring, place), 0);
  for (uint16_t number = 1; number < taken && number < ENTRIES_IN_USE; number++)
    list(ring, LOAD_RELAXED(*key_of(ring, number)), number);
}

static uint16_t take_oldest(const struct ring *ring) {
  const uint64_t count = LOAD_RELAXED(ring->counts->taken);
  STORE_RELAXED(ring->counts->taken, count + 1);
  if (UNLIKELY(count == SMALL_INDEX / PLACES_PER_ENTRY))
    grow_index(ring, MEDIUM_INDEX);
  if (UNLIKELY(count == MEDIUM_INDEX / PLACES_PER_ENTRY))
    grow_index(ring, INDEX_PLACES);
  const uint16_t number = (uint16_t)(1 + count % ENTRIES_IN_USE);
  if (address_of(key_of(ring, number + 1U)) % PAGE_BYTES == 0) /* Readers will try the next. */
    touch(key_of(ring, number + 1U));
  return number;
}

static void unlist(const struct ring *ring, uint64_t key, uint16_t number) {
  const int64_t home = ring_home_place(*ring, key);
  for (int64_t way = 0; way < WAYS; way++)
    if (LOAD_RELAXED(*place_at(ring, home ^ way)) == number)
      STORE_RELAXED(*place_at(ring, home ^ way), 0);
}

void *ring_begin_writing(const struct ring *ring, uint64_t key, bool *had_key) {
  const uint16_t listed = find_number(ring, key);
  const uint16_t number = listed != 0 ? listed : take_oldest(ring);
  const uint64_t old_key =
      atomic_exchange_explicit(key_of(ring, number), KEY_TAKEN, memory_order_acquire);
  if (old_key == KEY_TAKEN)
    return NULL;
  *had_key = old_key != 0;
  if (old_key != 0)
    unlist(ring, old_key, number);
  /* Code at a large regular stride crowds a small index. */
  if (UNLIKELY(!list(ring, key, number)) &&
      LOAD_RELAXED(ring->counts->first_place) != -INDEX_PLACES) {
    grow_index(ring, INDEX_PLACES);
    list(ring, key, number);
  }
  return (void *)key_of(ring, number);
}

bool ring_has_room(const struct ring *ring) {
  return LOAD_RELAXED(ring->counts->taken) < ENTRIES_IN_USE;
}
