#include "unwind/core/cache/answers.h"

#include "personality/predict/cxx_types.h"

uint64_t answer_of_catch(const struct site *site, const void *exception) {
  const struct cxx_catch *found = &cxx_header_of(exception)->found;
  const uint64_t selector = (uint32_t)found->selector;
  const uint64_t action = found->action_record - found->lsda;
  const uint64_t adjustment = found->adjusted_pointer - cxx_thrown_object(exception);
  const uint64_t answer = ANSWER_CATCH | selector << SELECTOR_SHIFT | action << ACTION_SHIFT |
                          adjustment << ADJUSTMENT_SHIFT;
  /* The first two also show that this runtime's header is laid out as we expect. */
  return found->lsda == site->lsda && found->landing_pad == site->landing_pad && selector != 0 &&
                 answer_selector(answer) == selector && answer_action(answer) == action &&
                 answer >> ADJUSTMENT_SHIFT == adjustment
             ? answer
             : ANSWER_ASK;
}

/* One byte of each recent pair's hash, in either of two places, so that no two pairs can keep each
   other out for ever. Only a hint, so races do no harm. */
static _Alignas(CACHE_LINE_BYTES) START_UP_DATA _Atomic uint8_t sightings[1024];
static START_UP_DATA _Atomic uint32_t pairs_sighted; /* Up to a half of that. */

bool answer_is_worth_keeping(uint64_t site_key, const struct site *site, const void *exception,
                             const struct proofs *proofs) {
  if ((site->shape & SITE_LONG_TABLE) != 0)
    return true;
  const uint64_t hash = mix_hash(mix_hash(proofs->loaded[0], site_key), answer_type(exception));
  _Atomic uint8_t *first = &sightings[hash % COUNT_OF(sightings)];
  _Atomic uint8_t *second = &sightings[(hash >> 16) % COUNT_OF(sightings)];
  const uint8_t mark = (uint8_t)(hash >> 32) | 1;
  if (LOAD_RELAXED(*first) == mark || LOAD_RELAXED(*second) == mark)
    return true;
  STORE_RELAXED(*first, mark);
  STORE_RELAXED(*second, mark);
  const uint32_t count = LOAD_RELAXED(pairs_sighted);
  if (count < COUNT_OF(sightings) / 2) {
    STORE_RELAXED(pairs_sighted, count + 1);
    return false;
  }
  /* Among so many, a pair may be forgotten before it comes again. So learn while it evicts nothing. */
  return ring_has_room();
}

bool answer_is_constant(uint64_t site_key, const struct site *site, const void *exception) {
  struct module module;
  return module_find(site_key - 1, &module) &&
         cxx_answer_is_constant(&module, site, site_key - 1, cxx_thrown_type(exception));
}

void answer_keep(uint64_t site_key, const struct site *site, const void *exception,
                 struct proofs *proofs, uint64_t answer) {
  const uint64_t type = cxx_thrown_type(exception);
  const uint64_t pad = site->landing_pad - site_key;
  struct module module;
  const uint64_t type_stamp = module_find(type, &module) ? stamp_of_load(proofs, module.load) : 0;
  if (type_stamp == 0 || (int64_t)pad != (int32_t)pad || !module_find(site_key - 1, &module))
    return;
  const struct stamp stamp = stamp_of_module(proofs, &module);
  struct ring_entry *entry =
      ring_begin_writing(answer_key(site_key, answer_type(exception)), stamp);
  if (entry == NULL)
    return;
  STORE_RELAXED(entry->offset, (uint32_t)pad);
  STORE_RELAXED(entry->lsda, site->lsda);
  STORE_RELAXED(entry->answer.type, answer_type(exception));
  STORE_RELAXED(entry->answer.type_stamp, type_stamp);
  STORE_RELAXED(entry->answer.word, answer);
  ring_end_writing(entry);
}
