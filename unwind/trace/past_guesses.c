#include "unwind/trace/past_guesses.h"

#include "unwind/core/base/settings.h"
#include "unwind/core/cache/ring.h"

enum { GUESS_INDEX_BITS = 13 };

/* Hashes of the two addresses, each in one of a pair of places. Relaxed: a word is true by itself. */
static _Alignas(PAGE_BYTES) _Atomic uint64_t guesses[1 << GUESS_INDEX_BITS];
static START_UP_DATA atomic_bool has_guesses;

static uint64_t hash_of(uint64_t ip, uint64_t caller_ip) {
  return mix_hash(mix_hash(0, ip), caller_ip) | 1;
}

static _Atomic uint64_t *guess_at(uint64_t hash, uint64_t which) {
  return &guesses[hash >> (64 - GUESS_INDEX_BITS) ^ which];
}

static bool is_kept(uint64_t hash) {
  return LOAD_RELAXED(*guess_at(hash, 0)) == hash || LOAD_RELAXED(*guess_at(hash, 1)) == hash;
}

void past_guesses_add(uint64_t ip, uint64_t caller_ip) {
  const uint64_t hash = hash_of(ip, caller_ip);
  if (setting_is_on(SETTING_CACHE_OFF | SETTING_LOG) || is_kept(hash))
    return;
  STORE_RELAXED(*guess_at(hash, 1), LOAD_RELAXED(*guess_at(hash, 0)));
  STORE_RELAXED(*guess_at(hash, 0), hash);
  if (!LOAD_RELAXED(has_guesses))
    STORE_RELAXED(has_guesses, true);
}

bool past_guesses_have(uint64_t ip, uint64_t caller_ip) {
  struct lookup lookup;
  return LOAD_RELAXED(has_guesses) && is_kept(hash_of(ip, caller_ip)) &&
         lookup_code(ip - 1, &lookup) == UNCOIL_NO_TABLE;
}

void past_guesses_forget(void) {
  for (size_t i = 0; LOAD_RELAXED(has_guesses) && i < COUNT_OF(guesses); i++)
    if (LOAD_RELAXED(guesses[i]) != 0)
      STORE_RELAXED(guesses[i], 0);
}
