#include "unwind/core/cache/answers.h"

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

bool answer_is_worth_keeping(uint64_t pc, const struct site *site, const void *exception,
                             const struct checked_stamps *checked) {
  if ((site->shape & SITE_LONG_TABLE) != 0)
    return true;
  const uint64_t hash = mix_hash(mix_hash(checked->loaded[0], pc), answer_type(exception));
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
  return ring_has_room(&cache);
}

/* A virtual base is where the object's vtable says, and files that share a type_info may each have a
   vtable of their own. So such an answer holds for one vtable, which must last as long as the type. */
static bool note_vtable(const void *exception, uint64_t type_load, uint64_t *vtable) {
  struct module module;
  *vtable = load_word(cxx_thrown_object(exception));
  return module_find(*vtable, &module) && module_holds_constant(&module, *vtable, 1) &&
         (module_is_permanent(&module) || module.load == type_load);
}

void answer_keep(uint64_t pc, const struct site *site, const void *exception,
                 struct checked_stamps *checked, uint64_t answer, enum type_constancy constancy) {
  const uint64_t pad = site->landing_pad - pc;
  struct module module;
  if ((int64_t)pad != (int32_t)pad || !module_find(pc - 1, &module))
    return;
  const uint64_t stamp = stamp_of_load(checked, module.load);
  /* "Ask" is right for any type, so it can be kept for one that no module holds. */
  const uint64_t type_load = module_find(cxx_thrown_type(exception), &module) ? module.load : 0;
  uint64_t type_stamp = stamp_of_load(checked, type_load);
  uint64_t vtable = 0;
  if (constancy == TYPE_HAS_VIRTUAL_BASE && answer_kind(answer) == ANSWER_CATCH &&
      !note_vtable(exception, type_load, &vtable))
    answer = ANSWER_ASK;
  if (type_stamp == 0) {
    answer = ANSWER_ASK;
    type_stamp = checked->permanent;
  }
  const uint64_t key = answer_key(pc, answer_type(exception));
  struct cache_entry *entry = stamp == 0 ? NULL : entry_begin_writing(key, stamp);
  if (entry == NULL)
    return;
  STORE_RELAXED(entry->offset, (uint32_t)pad);
  STORE_RELAXED(entry->lsda, site->lsda);
  STORE_RELAXED(entry->answer.type, answer_type(exception));
  STORE_RELAXED(entry->answer.type_stamp, type_stamp);
  STORE_RELAXED(entry->answer.vtable, vtable);
  STORE_RELAXED(entry->answer.word, answer);
  ring_end_writing(entry, key);
}
