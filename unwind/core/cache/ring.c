#include "unwind/core/cache/ring.h"

enum {
  /* A key's entry is listed at its home slot, or at one of the others in the same group. */
  WAYS = 8,
  ENTRIES_IN_USE = RING_ENTRIES - 2,
  /* Until it has its full size the index is kept this sparse, so that most keys are at home. */
  SLOTS_PER_ENTRY = 8,
  SMALL_INDEX = 1 << 10,
  MEDIUM_INDEX = 1 << 12,
};

_Static_assert(sizeof(struct ring_entry) == CACHE_LINE_BYTES, "an entry is one cache line");

_Alignas(PAGE_BYTES) struct ring ring;

START_UP_DATA _Atomic int64_t ring_first_slot = -SMALL_INDEX;

/* How many entries have been handed out. Relaxed: the sequence numbers settle any clash. */
static START_UP_DATA struct { _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t count; } entries_taken;

ALWAYS_INLINE uint32_t home_in_index(uint64_t key) {
  return (uint32_t)(INDEX_SLOTS + ring_home_slot(key));
}

/* An empty slot ends the search. Eviction can leave one before a key, which is then added again. */
struct ring_entry *ring_find(uint64_t key) {
  const uint32_t home = home_in_index(key);
  for (uint32_t way = 0; way < WAYS; way++) {
    const uint16_t number = LOAD_RELAXED(ring.index[home ^ way]);
    if (number == 0 || LOAD_RELAXED(ring.entries[number].key) == key)
      return &ring.entries[number];
  }
  return ring.entries;
}

static void unlist(uint64_t key, uint16_t number) {
  const uint32_t home = home_in_index(key);
  for (uint32_t way = 0; way < WAYS; way++)
    if (LOAD_RELAXED(ring.index[home ^ way]) == number)
      STORE_RELAXED(ring.index[home ^ way], 0);
}

/* False if it had to take another key's slot. */
static bool list(uint64_t key, uint16_t number) {
  const uint32_t home = home_in_index(key);
  uint32_t way = 0;
  while (way < WAYS && LOAD_RELAXED(ring.index[home ^ way]) != 0)
    way++;
  STORE_RELAXED(ring.index[home ^ (way < WAYS ? way : number % WAYS)], number);
  return way < WAYS;
}

/* Readers miss meanwhile, and add again what they miss, which does no harm. */
static NOINLINE void grow_index(uint32_t slots) {
  const uint32_t old_first = (uint32_t)(INDEX_SLOTS + LOAD_RELAXED(ring_first_slot));
  const uint64_t entries = LOAD_RELAXED(entries_taken.count);
  if (old_first <= INDEX_SLOTS - slots)
    return;
  /* A page that is read before it is written faults twice. */
  for (uint32_t slot = INDEX_SLOTS - slots; slot < old_first; slot += SMALL_INDEX)
    STORE_RELAXED(ring.index[slot], 0);
  STORE_RELAXED(ring_first_slot, -(int64_t)slots);
  for (uint32_t slot = old_first; slot < INDEX_SLOTS; slot++)
    STORE_RELAXED(ring.index[slot], 0);
  for (uint16_t number = 1; number < entries && number < ENTRIES_IN_USE; number++)
    list(LOAD_RELAXED(ring.entries[number].key), number);
}

static struct ring_entry *take_oldest(void) {
  const uint64_t count = atomic_fetch_add_explicit(&entries_taken.count, 1, memory_order_relaxed);
  if (UNLIKELY(count == SMALL_INDEX / SLOTS_PER_ENTRY))
    grow_index(MEDIUM_INDEX);
  if (UNLIKELY(count == MEDIUM_INDEX / SLOTS_PER_ENTRY))
    grow_index(INDEX_SLOTS);
  struct ring_entry *entry = &ring.entries[1 + count % ENTRIES_IN_USE];
  /* ring_guess will read the next one, which may be on a fresh page. */
  if (address_of(entry + 1) % PAGE_BYTES == 0)
    atomic_fetch_or_explicit(&entry[1].sequence, 0, memory_order_relaxed);
  return entry;
}

struct ring_entry *ring_end(void) {
  const uint64_t count = LOAD_RELAXED(entries_taken.count);
  return &ring.entries[1 + (count < ENTRIES_IN_USE ? count : ENTRIES_IN_USE)];
}

bool ring_has_room(void) {
  return LOAD_RELAXED(entries_taken.count) < ENTRIES_IN_USE;
}

bool ring_lock(struct ring_entry *entry) {
  /* Making it odd is the lock. */
  if ((atomic_fetch_or_explicit(&entry->sequence, 1, memory_order_acquire) & 1) != 0)
    return false;
  atomic_thread_fence(memory_order_release);
  return true;
}

struct ring_entry *ring_begin_writing(uint64_t key, struct stamp stamp) {
  struct ring_entry *entry = ring_find(key);
  const bool is_new = entry == ring.entries;
  if (is_new)
    entry = take_oldest();
  if (!ring_lock(entry))
    return NULL;
  const uint64_t old_key = LOAD_RELAXED(entry->key);
  if (old_key != key || is_new) {
    const uint16_t number = (uint16_t)(entry - ring.entries);
    if (old_key != 0)
      unlist(old_key, number);
    STORE_RELAXED(entry->key, key);
    /* Code at a large regular stride crowds a small index. */
    if (UNLIKELY(!list(key, number)) && LOAD_RELAXED(ring_first_slot) != -INDEX_SLOTS) {
      grow_index(INDEX_SLOTS);
      list(key, number);
    }
  }
  STORE_RELAXED(entry->stamp, stamp.value);
  STORE_RELAXED(entry->witness, stamp.witness);
  return entry;
}

void ring_end_writing(struct ring_entry *entry) {
  atomic_store_explicit(&entry->sequence, LOAD_RELAXED(entry->sequence) + 1, memory_order_release);
}
