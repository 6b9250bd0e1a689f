#include "personality/predict/excerpt_store.h"

_Alignas(PAGE_BYTES) struct excerpt_store excerpt_store;

static uint64_t word_of(const struct excerpt *excerpt, size_t index) {
  return load_word(address_of(excerpt) + index * sizeof(uint64_t));
}

/* An excerpt's first words settle its size, so one that differs is never read beyond its end. */
static bool is_copy(uint32_t number, const struct excerpt *excerpt, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (excerpt_store.words[number + i] != word_of(excerpt, i))
      return false;
  return true;
}

uint32_t excerpt_keep(const struct excerpt *excerpt, size_t size) {
  const uint32_t count = (uint32_t)(size / sizeof(uint64_t));
  uint64_t hash = 0;
  for (uint32_t i = 0; i < count; i++)
    hash = mix_hash(hash, word_of(excerpt, i));
  _Atomic uint16_t *const chain = &excerpt_store.newest[hash % COUNT_OF(excerpt_store.newest)];
  /* A write comes first, so that the page faults only once. */
  const uint16_t newest = atomic_fetch_or_explicit(chain, 0, memory_order_acquire);
  for (uint16_t number = newest; number != 0; number = (uint16_t)excerpt_store.words[number - 1])
    if (excerpt_store.words[number - 1] >> 16 == hash >> 16 && is_copy(number, excerpt, count))
      return number;

  uint32_t taken = atomic_load_explicit(&excerpt_store.words_taken, memory_order_relaxed);
  do {
    if (taken + 1 + count > EXCERPT_STORE_WORDS)
      return 0;
  } while (!atomic_compare_exchange_weak(&excerpt_store.words_taken, &taken, taken + 1 + count));
  const uint32_t number = taken + 1;
  excerpt_store.words[number - 1] = hash >> 16 << 16 | newest;
  for (uint32_t i = 0; i < count; i++)
    ((volatile uint64_t *)excerpt_store.words)[number + i] = word_of(excerpt, i); /* No memcpy. */
  /* Of two who race, one is left out of the chain, and may be kept a second time. */
  atomic_store_explicit(chain, (uint16_t)number, memory_order_release);
  return number;
}
