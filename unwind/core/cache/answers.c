#include "unwind/core/cache/answers.h"

#include "personality/predict/cxx_types.h"

void answer_keep(uint64_t site_key, const struct site *site, const void *exception,
                 struct proofs *proofs, struct verdict verdict) {
  const uint64_t type = cxx_thrown_type(exception);
  const uint64_t pad = site->landing_pad - site_key;
  struct module module;
  if (!module_find(type, &module) || module.load == LOAD_UNKNOWN || (int64_t)pad != (int32_t)pad)
    return;
  const uint64_t type_load = module.load;
  if (!module_find(site_key - 1, &module) || module.load == LOAD_UNKNOWN)
    return;
  if (!cxx_answer_is_constant(&module, site, site_key - 1, type))
    verdict.kind = VERDICT_ASK;
  struct stamp stamp = stamp_of_module(proofs, &module);
  stamp.value ^= ANSWER_MARK;
  struct ring_entry *entry =
      ring_begin_writing(answer_key(site_key, answer_type(exception)), stamp);
  if (entry == NULL)
    return;
  STORE_RELAXED(entry->offset, (uint32_t)pad);
  STORE_RELAXED(entry->lsda, site->lsda);
  STORE_RELAXED(entry->answer.type, answer_type(exception));
  STORE_RELAXED(entry->answer.type_load, type_load);
  STORE_RELAXED(entry->answer.verdict, (union packed_verdict){verdict}.word);
  ring_end_writing(entry);
}
