/* What a stock C++ personality said at a SITE_CLAUSES site, for one thrown type. uncoil never matches
   types itself: it remembers what it was told. */
#pragma once

#include "personality/predict/cxx_exception.h"
#include "unwind/core/cache/ring.h"
#include "unwind/core/step/site.h"

enum verdict_kind {
  VERDICT_NONE,    /* Nothing is remembered. */
  VERDICT_ASK,     /* This is a case that must be put to the personality every time. */
  VERDICT_PASS,    /* No clause matches. */
  VERDICT_CLEANUP, /* None matches, but the pad has destructors to run. */
  VERDICT_CATCH,
};

struct verdict {
  uint64_t kind : 3;
  uint64_t selector : 13;      /* Tells the pad which clause matched. */
  uint64_t action_offset : 24; /* From the LSDA to that clause's record. */
  uint64_t adjustment : 24;    /* From the thrown object to the base that the clause names. */
};

union packed_verdict {
  struct verdict verdict;
  uint64_t word;
};

/* In an answer's stamp, so that no junk address can take it for a site. */
#define ANSWER_MARK (UINT64_C(1) << 61)

/* The type, and which runtime threw it: the other one takes it for foreign. */
ALWAYS_INLINE uint64_t answer_type(const void *exception) {
  return cxx_thrown_type(exception) | (cxx_runtime_class(exception) == CXX_CLASS_LLVM);
}

/* Together with the type, which the entry has too, this gives back the site's key. */
ALWAYS_INLINE uint64_t answer_key(uint64_t site_key, uint64_t type) {
  return (site_key + 9 * type) | UINT64_C(1) << 63;
}

/* For a site that the walk has just proved. With VERDICT_CATCH, and unless `found` is null, fills
   that in as the personality would. */
ALWAYS_INLINE struct verdict answer_recall(uint64_t site_key, const void *exception,
                                           struct proofs *proofs, struct cxx_catch *found) {
  const struct verdict none = {VERDICT_NONE, 0, 0, 0};
  if (UNLIKELY(!cxx_is_native(exception)))
    return (struct verdict){VERDICT_ASK, 0, 0, 0};
  const uint64_t type = answer_type(exception);
  const uint64_t key = answer_key(site_key, type);
  const struct ring_entry *entry = ring_home(key);
  if (UNLIKELY(LOAD_RELAXED(entry->key) != key))
    entry = ring_find(key);
  const uint32_t sequence = entry_begin_reading(entry);
  if (UNLIKELY(LOAD_RELAXED(entry->key) != key || LOAD_RELAXED(entry->answer.type) != type ||
               !entry_is_proved(entry, proofs, ANSWER_MARK)))
    return none;
  const struct verdict verdict =
      (union packed_verdict){.word = LOAD_RELAXED(entry->answer.verdict)}.verdict;
  const uint64_t type_load = LOAD_RELAXED(entry->answer.type_load);
  const uint64_t lsda = found != NULL ? LOAD_RELAXED(entry->lsda) : 0;
  const int32_t pad = found != NULL ? (int32_t)LOAD_RELAXED(entry->offset) : 0;
  if (UNLIKELY(!entry_was_steady(entry, sequence) ||
               (type_load != LOAD_PERMANENT && !load_holds(proofs, type_load, type))))
    return none;
  if (found != NULL && verdict.kind == VERDICT_CATCH) {
    found->selector = verdict.selector;
    found->action_record = lsda + verdict.action_offset;
    found->lsda = lsda;
    found->landing_pad = site_key + (uint64_t)(int64_t)pad;
    found->adjusted_pointer = cxx_thrown_object(exception) + verdict.adjustment;
  }
  return verdict;
}

/* Keeps the verdict, or VERDICT_ASK if it might be different next time. */
void answer_keep(uint64_t site_key, const struct site *site, const void *exception,
                 struct proofs *proofs, struct verdict verdict);
