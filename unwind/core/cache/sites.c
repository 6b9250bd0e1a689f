#include "unwind/core/cache/sites.h"

#include "personality/predict/shortcut.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/step/local_caller.h"

static uncoil_status decode(const struct lookup *lookup, uint64_t address, struct site *site) {
  if (lookup->provider != NULL) {
    *site = (struct site){.shape = SITE_COMPLEX, .function_start = lookup->registered.code.start};
    return UNCOIL_OK;
  }
  if (!setting_is_on(SETTING_CACHE_OFF) && site_from_usual_fde(&lookup->fde, address, site))
    return UNCOIL_OK;
  const uncoil_status status = site_from_rules(&lookup->fde, address, site);
  if (status == UNCOIL_OK && setting_is_on(SETTING_CACHE_OFF))
    site->shape |= SITE_COMPLEX;
  return status;
}

/* A signal trampoline may have no table, and is as lasting as any other code in a module. */
static NOINLINE uncoil_status site_without_table(const uncoil_registers *frame,
                                                 struct checked_stamps *checked,
                                                 struct module *module, struct site *site,
                                                 struct stamp *stamp) {
  *site = (struct site){.shape = SITE_SIGNAL, .function_start = frame->value[UNCOIL_PC]};
  if (frame->interrupted != 0 || !module_find(lookup_address(frame), module) ||
      !module_has_code_at(module, lookup_address(frame)))
    return UNCOIL_NO_TABLE;
  stamp->value = stamp_of_load(checked, module->load);
  return local_is_signal_trampoline(frame->value[UNCOIL_PC]) ? UNCOIL_OK : UNCOIL_NO_TABLE;
}

uncoil_status site_from_tables(const uncoil_registers *frame, struct checked_stamps *checked,
                               struct open_module *open, bool predicts, struct site *site,
                               struct stamp *stamp) {
  if (UNLIKELY(!setting_is_on(SETTINGS_LOADED)))
    settings_load();
  const uint64_t address = lookup_address(frame);
  struct lookup lookup;
  *stamp = (struct stamp){0};
  uncoil_status status = local_lookup(frame, open, &lookup);
  if (status == UNCOIL_NO_TABLE)
    return site_without_table(frame, checked, &lookup.module, site, stamp);
  /* The LSDA is read next, and is as far from the CPU as the FDE was. */
  if (status == UNCOIL_OK && predicts && lookup.provider == NULL && lookup.fde.lsda != 0)
    __builtin_prefetch(pointer_at(lookup.fde.lsda));
  if (status != UNCOIL_OK || (status = decode(&lookup, address, site)) != UNCOIL_OK)
    return status;
  if (lookup.is_registered) /* Its personality and LSDA are believed, as libgcc believes them. */
    *stamp = (struct stamp){lookup.registered.stamp, lookup.registered.range};
  else
    stamp->value = stamp_of_load(checked, open->module.load);
  /* Predicting costs as much as asking, so it is no use for a site that cannot be kept. */
  if ((site->shape & SITE_ASK) == 0 || lookup.is_registered || stamp->value == 0)
    return UNCOIL_OK;
  /* At an interrupted address the stock personalities differ: libstdc++'s looks up the address, and
     libc++abi's the byte before. So there, as with the cache off, it is only checked. */
  if (predicts)
    predict_personality(&open->module, address,
                        frame->interrupted == 0 && !setting_is_on(SETTING_CACHE_OFF), site);
  else
    site->shape |= SITE_UNPREDICTED;
  return UNCOIL_OK;
}

void site_keep(const uncoil_registers *frame, const struct site *site, struct stamp stamp,
               site_hint *hint) {
  const uint64_t pc = frame->value[UNCOIL_PC];
  const uint64_t pad = site->landing_pad == 0 ? 0 : site->landing_pad - pc;
  const uint64_t start = pc - site->function_start;
  const uint64_t args_slots = site->args_size / SLOT_BYTES;
  const bool fits = (int64_t)pad == (int32_t)pad && start >> 24 == 0 && args_slots <= UINT8_MAX &&
                    site->args_size % SLOT_BYTES == 0 && (site->shape & SITE_BROKEN) == 0;
  if (!fits || stamp.value == 0 || !settings_allow_caching())
    return;
  const uint64_t key = site_key(pc, frame->interrupted != 0);
  struct cache_entry *entry = entry_begin_writing(key, stamp.value);
  if (entry == NULL)
    return;
  STORE_RELAXED(entry->offset, site->cfa_offset);
  STORE_RELAXED(entry->lsda, site->lsda);
  STORE_RELAXED(entry->site.shape, site->shape);
  STORE_RELAXED(entry->site.personality, site->personality);
  STORE_RELAXED(entry->site.pad_distance, (int32_t)pad);
  STORE_RELAXED(entry->site.start_and_args, (uint32_t)(start << CHAR_BIT | args_slots));
  STORE_RELAXED(entry->site.range, stamp.range);
  ring_end_writing(entry, key);
  *hint = entry + 1;
}
