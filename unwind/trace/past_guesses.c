#include "unwind/trace/past_guesses.h"

#include "unwind/core/base/settings.h"

_Alignas(PAGE_BYTES) _Atomic uint64_t past_guesses[1 << GUESS_INDEX_BITS];
static START_UP_DATA atomic_bool has_guesses;

void past_guesses_add(uint64_t ip, uint64_t caller_ip, const struct proofs *proofs) {
  if (setting_is_on(SETTING_CACHE_OFF | SETTING_LOG))
    return;
  /* Registering code that lies among a module's data does not change the epoch. */
  struct module module;
  const bool is_permanent = module_find(ip - 1, &module) && module_is_permanent(&module) &&
                            module_has_code_at(&module, ip - 1);
  const uint64_t hash = guess_hash(ip, caller_ip, is_permanent ? proofs->permanent : 0);
  if (guess_is_kept(hash))
    return;
  STORE_RELAXED(*guess_place(hash, 1), LOAD_RELAXED(*guess_place(hash, 0)));
  STORE_RELAXED(*guess_place(hash, 0), hash);
  if (!LOAD_RELAXED(has_guesses))
    STORE_RELAXED(has_guesses, true);
}

bool past_guesses_have(uint64_t ip, uint64_t caller_ip, const struct proofs *proofs) {
  struct lookup lookup;
  return LOAD_RELAXED(has_guesses) && (past_guess_is_permanent(ip, caller_ip, proofs) ||
                                       (guess_is_kept(guess_hash(ip, caller_ip, 0)) &&
                                        lookup_code(ip - 1, &lookup) == UNCOIL_NO_TABLE));
}

void past_guesses_forget(void) {
  for (size_t i = 0; LOAD_RELAXED(has_guesses) && i < COUNT_OF(past_guesses); i++)
    if (LOAD_RELAXED(past_guesses[i]) != 0)
      STORE_RELAXED(past_guesses[i], 0);
}
