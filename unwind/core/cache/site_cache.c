#include "unwind/core/cache/site_cache.h"

#include "personality/predict/shortcut.h"
#include "unwind/core/base/stats.h"
#include "unwind/core/stack/stack_bounds.h"
#include "unwind/core/step/local_caller.h"

struct ring_entry *site_recall(uint64_t key, struct proofs *proofs, struct site *site) {
  struct ring_entry *entry = ring_find(key);
  const uint32_t sequence = entry_begin_reading(entry);
  if (LOAD_RELAXED(entry->key) != key)
    return NULL;
  const struct stamp stamp = {LOAD_RELAXED(entry->stamp), LOAD_RELAXED(entry->witness)};
  entry_copy_site(entry, key, site);
  return entry_was_steady(entry, sequence) && stamp_holds(proofs, stamp, key - 1) ? entry : NULL;
}

/* Null if the site does not fit, or its place is being written. */
static struct ring_entry *keep_site(uint64_t key, const struct site *site, struct stamp stamp) {
  const uint64_t pad = site->landing_pad == 0 ? 0 : site->landing_pad - key;
  const uint64_t start = key - site->function_start;
  const uint64_t args_words = site->args_size / sizeof(uint64_t);
  const bool fits = (int64_t)pad == (int32_t)pad && start >> 24 == 0 && args_words <= UINT8_MAX &&
                    site->args_size % sizeof(uint64_t) == 0;
  struct ring_entry *entry = fits ? ring_begin_writing(key, stamp) : NULL;
  if (entry == NULL)
    return NULL;
  STORE_RELAXED(entry->offset, site->cfa_offset);
  STORE_RELAXED(entry->lsda, site->lsda);
  STORE_RELAXED(entry->site.shape, site->shape);
  STORE_RELAXED(entry->site.personality, site->personality);
  STORE_RELAXED(entry->site.distances, (uint32_t)pad | start << 32 | args_words << 56);
  ring_end_writing(entry);
  return entry;
}

static uncoil_status decode(const struct lookup *lookup, uint64_t address, struct site *site) {
  if (lookup->provider != NULL) {
    *site = (struct site){.shape = SITE_COMPLEX, .function_start = lookup->registered.code.start};
    return UNCOIL_OK;
  }
  if (!setting_is_on(SETTING_CACHE_OFF) && site_from_usual_fde(&lookup->fde, address, site))
    return UNCOIL_OK;
  return site_from_rules(&lookup->fde, address, site);
}

static NOINLINE uncoil_status learn_from_tables(const uncoil_registers *frame,
                                                struct proofs *proofs, struct site *site,
                                                struct ring_entry **entry) {
  const uint64_t address = lookup_address(frame);
  struct lookup lookup;
  uncoil_status status = local_lookup(frame, &lookup);
  if (status != UNCOIL_OK || (status = decode(&lookup, address, site)) != UNCOIL_OK)
    return status;
  const bool is_plain = setting_is_on(SETTING_CACHE_OFF);
  if (is_plain)
    site->shape |= SITE_COMPLEX;
  const struct stamp stamp = stamp_of_lookup(proofs, &lookup);
  /* Predicting costs as much as asking, so it is no use for a site that cannot be kept. */
  if ((site->shape & SITE_ASK) != 0 && (stamp.value != 0 || is_plain))
    predict_personality(lookup.is_registered ? NULL : &lookup.module, address, !is_plain, site);

  /* At a function's last byte, the key is also the address of any trampoline that follows. */
  const bool key_is_ambiguous =
      frame->interrupted != 0 && !lookup.is_registered && address + 1 == lookup.fde.end;
  /* The log is written at each miss, and wants every frame. */
  if (stamp.value == 0 || key_is_ambiguous || !setting_is_on(SETTINGS_LOADED) ||
      setting_is_on(SETTING_CACHE_OFF | SETTING_LOG) ||
      (site->shape & (SITE_BAD_PERSONALITY | SITE_BAD_LSDA)) != 0)
    return UNCOIL_OK;
  struct ring_entry *kept = keep_site(address + 1, site, stamp);
  *entry = kept != NULL ? kept : *entry;
  return UNCOIL_OK;
}

uncoil_status site_learn(const uncoil_registers *frame, struct proofs *proofs, struct site *site,
                         struct ring_entry **entry) {
  if (UNLIKELY(!setting_is_on(SETTINGS_LOADED)))
    settings_load();
  stats_add(UNCOIL_COUNT_CACHE_MISSES, 1);
  const uncoil_status status = learn_from_tables(frame, proofs, site, entry);
  if (status != UNCOIL_NO_TABLE)
    return status;
  *site = (struct site){.shape = SITE_COMPLEX};
  return local_check_tableless(frame, &checked_memory);
}
