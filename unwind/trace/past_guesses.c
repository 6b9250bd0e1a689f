/* The guesses that array backtraces have checked and taken. Checking one reads code, behind probes,
   and a profiler of a program with no tables makes the same few over and over. */
#include "unwind/trace/guess.h"

#include "unwind/core/base/settings.h"

enum { TABLE_BITS = 13 };

/* Hashes, or 0 for none, each in one of a pair of places. Relaxed: a word is true by itself. */
static _Alignas(PAGE_BYTES) _Atomic uint64_t hashes[1 << TABLE_BITS];
static START_UP_DATA atomic_bool has_hashes;

static uint64_t hash_of(uint64_t pc, uint64_t caller_pc) {
  return mix_hash(mix_hash(LOAD_RELAXED(code_changes) << 48, pc), caller_pc) | 1;
}

static _Atomic uint64_t *place_for(uint64_t hash, uint64_t which) {
  return &hashes[hash >> (64 - TABLE_BITS) ^ which];
}

bool past_guesses_have(uint64_t pc, uint64_t caller_pc) {
  const uint64_t hash = hash_of(pc, caller_pc);
  return LOAD_RELAXED(has_hashes) &&
         (LOAD_RELAXED(*place_for(hash, 0)) == hash || LOAD_RELAXED(*place_for(hash, 1)) == hash);
}

void past_guesses_add(uint64_t pc, uint64_t caller_pc) {
  if (!settings_allow_caching() || past_guesses_have(pc, caller_pc))
    return;
  const uint64_t hash = hash_of(pc, caller_pc);
  STORE_RELAXED(*place_for(hash, 1), LOAD_RELAXED(*place_for(hash, 0)));
  STORE_RELAXED(*place_for(hash, 0), hash);
  if (!LOAD_RELAXED(has_hashes))
    STORE_RELAXED(has_hashes, true);
}
