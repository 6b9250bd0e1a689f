#include "unwind/core/cache/ring.h"

enum {
  WAYS = 8, /* A key is listed at its home, or at another place in the same group of this many. */
  ENTRIES_IN_USE = RING_ENTRIES - 2,
  /* Until it has its full size the index is kept this sparse, so that most keys are at home. */
  PLACES_PER_ENTRY = 8,
  SMALL_INDEX = 1 << 10,
  MEDIUM_INDEX = 1 << 12,
};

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
void *ring_find(const struct ring *ring, uint64_t key) {
  const int64_t home = ring_home_place(*ring, key);
  for (int64_t way = 0; way < WAYS; way++) {
    const uint16_t number = LOAD_RELAXED(*place_at(ring, home ^ way));
    if (number == 0 || LOAD_RELAXED(*key_of(ring, number)) == key)
      return (void *)key_of(ring, number);
  }
  return ring->entries;
}

/* False if it had to take another key's place. */
static bool list(const struct ring *ring, uint64_t key, uint16_t number) {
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

void *ring_entry_for(const struct ring *ring, uint64_t key) {
  void *entry = ring_find(ring, key);
  if (entry != ring->entries)
    return entry;
  const uint64_t count = atomic_fetch_add_explicit(&ring->counts->taken, 1, memory_order_relaxed);
  if (UNLIKELY(count == SMALL_INDEX / PLACES_PER_ENTRY))
    grow_index(ring, MEDIUM_INDEX);
  if (UNLIKELY(count == MEDIUM_INDEX / PLACES_PER_ENTRY))
    grow_index(ring, INDEX_PLACES);
  const uint64_t number = 1 + count % ENTRIES_IN_USE;
  if (address_of(key_of(ring, number + 1)) % PAGE_BYTES == 0) /* Readers will try the next. */
    touch(key_of(ring, number + 1));
  return (void *)key_of(ring, number);
}

void ring_relist(const struct ring *ring, const void *entry, uint64_t old_key, uint64_t key) {
  const uint16_t number = (uint16_t)((address_of(entry) - address_of(ring->entries)) >>
                                     __builtin_ctzll(ring->entry_bytes));
  const int64_t old_home = ring_home_place(*ring, old_key);
  for (int64_t way = 0; old_key != 0 && way < WAYS; way++)
    if (LOAD_RELAXED(*place_at(ring, old_home ^ way)) == number)
      STORE_RELAXED(*place_at(ring, old_home ^ way), 0);
  /* Code at a large regular stride crowds a small index. */
  if (UNLIKELY(!list(ring, key, number)) &&
      LOAD_RELAXED(ring->counts->first_place) != -INDEX_PLACES) {
    grow_index(ring, INDEX_PLACES);
    list(ring, key, number);
  }
}

bool ring_has_room(const struct ring *ring) {
  return LOAD_RELAXED(ring->counts->taken) < ENTRIES_IN_USE;
}
