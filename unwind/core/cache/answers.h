/* What a stock C++ personality said at a SITE_CLAUSES site, for one thrown type. uncoil never matches
   types itself: it remembers what it was told. */
#pragma once

#include "personality/predict/cxx_exception.h"
#include "personality/predict/predict.h"
#include "unwind/core/cache/sites.h"
#include "unwind/core/site/site.h"

/* An answer is one word, with its kind in the low byte. The kinds have SITE_COMPLEX among a shape's
   flags, so a junk return address that met an answer would get no further. */
enum answer_kind {
  ANSWER_NONE = 0,                   /* Nothing is remembered. */
  ANSWER_ASK = SITE_COMPLEX,         /* This case must be put to the personality every time. */
  ANSWER_PASS = SITE_COMPLEX | 1,    /* No clause matches. */
  ANSWER_CLEANUP = SITE_COMPLEX | 4, /* None matches, but the pad has destructors to run. */
  ANSWER_CATCH = SITE_COMPLEX | 5,
};

/* With ANSWER_CATCH come: the selector, which tells the pad which clause matched; the distance from
   the LSDA to that clause's record; and that from the thrown object to the base that it names. */
enum { SELECTOR_SHIFT = 8, ACTION_SHIFT = 20, ADJUSTMENT_SHIFT = 44 };

ALWAYS_INLINE enum answer_kind answer_kind(uint64_t answer) {
  return (enum answer_kind)(uint8_t)answer;
}

ALWAYS_INLINE bool answer_is_known(uint64_t answer) {
  return answer_kind(answer) > ANSWER_ASK;
}

ALWAYS_INLINE uint64_t answer_selector(uint64_t answer) {
  return answer % (1 << ACTION_SHIFT) >> SELECTOR_SHIFT;
}

ALWAYS_INLINE uint64_t answer_action(uint64_t answer) {
  return answer % (UINT64_C(1) << ADJUSTMENT_SHIFT) >> ACTION_SHIFT;
}

/* From what a personality that found a handler has left in the exception's header. */
uint64_t answer_of_catch(const struct site *site, const void *exception);

/* The type, and which runtime threw it: the other one takes it for foreign. */
ALWAYS_INLINE uint64_t answer_type(const void *exception) {
  return cxx_thrown_type(exception) | (cxx_runtime_class(exception) == CXX_CLASS_LLVM);
}

/* The entry has the type too, so no two pairs can be confused. But two with one key would evict
   each other, so the factor makes any distance between types longer than a module. */
ALWAYS_INLINE uint64_t answer_key(uint64_t pc, uint64_t type) {
  return (pc + 0x2545F491 * type) | UINT64_C(1) << 63;
}

/* For a site that the walk has just recalled. With ANSWER_CATCH, and unless `found` is null, fills
   that in as the personality would. */
ALWAYS_INLINE uint64_t answer_recall(uint64_t pc, const void *exception,
                                     struct checked_stamps *checked, struct cxx_catch *found) {
  uint64_t type;
  if (LIKELY(load_word(address_of(exception)) == CXX_CLASS_GNU))
    type = cxx_header_of(exception)->type;
  else if (cxx_is_native(exception))
    type = answer_type(exception);
  else
    return ANSWER_ASK;
  const uint64_t key = answer_key(pc, type);
  const struct cache_entry *entry = ring_home(cache, key);
  uint32_t sequence;
  if (UNLIKELY(!entry_open(&entry, key, checked, pc, true, &sequence) ||
               LOAD_RELAXED(entry->answer.type) != type))
    return ANSWER_NONE;
  const uint64_t type_stamp = LOAD_RELAXED(entry->answer.type_stamp);
  if (UNLIKELY(type_stamp != checked->permanent) && !module_stamp_holds(checked, type_stamp, type))
    return ANSWER_NONE;
  const uint64_t answer = LOAD_RELAXED(entry->answer.word);
  const uint64_t vtable = found != NULL ? LOAD_RELAXED(entry->answer.vtable) : 0;
  const uint64_t lsda = found != NULL ? LOAD_RELAXED(entry->lsda) : 0;
  const int32_t pad = found != NULL ? (int32_t)LOAD_RELAXED(entry->offset) : 0;
  if (!entry_was_steady(entry, sequence))
    return ANSWER_NONE;
  if (UNLIKELY(vtable != 0) && load_word(cxx_thrown_object(exception)) != vtable)
    return ANSWER_ASK;
  if (found != NULL && answer_kind(answer) == ANSWER_CATCH) {
    found->selector = (int32_t)answer_selector(answer);
    found->action_record = lsda + answer_action(answer);
    found->lsda = lsda;
    found->landing_pad = pc + (uint64_t)(int64_t)pad;
    found->adjusted_pointer = cxx_thrown_object(exception) + (answer >> ADJUSTMENT_SHIFT);
  }
  return answer;
}

/* Learning mostly costs more than asking, and many a pair of site and type comes only once. So this
   notes the pair, and says whether it was noted not long ago, or there are too many to tell. */
bool answer_is_worth_keeping(uint64_t pc, const struct site *site, const void *exception,
                             const struct checked_stamps *checked);

/* With TYPE_VARIES the answer might be different next time, and only ANSWER_ASK may be kept. */
void answer_keep(uint64_t pc, const struct site *site, const void *exception,
                 struct checked_stamps *checked, uint64_t answer, enum type_constancy constancy);

/* ---- For phase 2 */

enum move { MOVE_ASK, MOVE_PASS, MOVE_LAND };

/* What to do at a site with work, short of the handler's frame, if that is known. */
ALWAYS_INLINE enum move recall_move(const struct site *site, uint64_t pc, const void *exception,
                                    struct checked_stamps *checked) {
  if ((site->shape & SITE_CLEANUP) != 0)
    return MOVE_LAND;
  if (UNLIKELY((site->shape & SITE_CLAUSES) == 0))
    return MOVE_ASK;
  const enum answer_kind kind = answer_kind(answer_recall(pc, exception, checked, NULL));
  return kind == ANSWER_CLEANUP ? MOVE_LAND : kind == ANSWER_PASS ? MOVE_PASS : MOVE_ASK;
}

/* In the handler's frame a stock personality goes where phase 1 said, whatever site a destructor has
   moved the frame to. The clause's selector if that is this site's pad; or 0, and it must be asked. */
ALWAYS_INLINE uint64_t chosen_selector(const struct site *site, const void *exception) {
  const struct cxx_catch *found = &cxx_header_of(exception)->found;
  const bool is_chosen = (site->shape & SITE_CLAUSES) != 0 && cxx_is_native(exception) &&
                         found->landing_pad == site->landing_pad && found->selector > 0;
  return LIKELY(is_chosen) ? (uint64_t)found->selector : 0;
}
