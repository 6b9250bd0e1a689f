/* Where excerpts are kept. One never changes or moves, since a personality may be reading it, and
   is never wrong: it is only bytes, and the rows that lead to it are what goes stale. Equal ones are
   kept once, so a row that is made again takes no more room. Takes no lock. */
#pragma once

#include <stdatomic.h>

#include "personality/predict/excerpt.h"

enum { EXCERPT_STORE_WORDS = 1 << 15 };

struct excerpt_store {
  _Atomic uint32_t words_taken;
  _Atomic uint16_t newest[256]; /* By a hash: 0, or the first of a chain of excerpts. */
  /* Before each excerpt is a word with its hash and the next in its chain. */
  uint64_t words[EXCERPT_STORE_WORDS];
};

extern HIDDEN struct excerpt_store excerpt_store;

/* Returns the number of a lasting copy of the first `size` bytes, or 0 if the store is full. */
uint32_t excerpt_keep(const struct excerpt *excerpt, size_t size);

ALWAYS_INLINE uint64_t excerpt_address(uint32_t number) {
  return address_of(&excerpt_store.words[number]);
}
