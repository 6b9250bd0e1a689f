#include "unwind/core/cache/sites.h"

#include "personality/predict/predict.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/step/program.h"

_Static_assert(sizeof(struct cache_entry) == CACHE_LINE_BYTES, "an entry is one cache line");

struct cache_memory cache_memory;
START_UP_DATA struct ring_counts cache_counts;

bool entry_range_holds(const struct cache_entry *entry, uint32_t sequence, uint64_t address) {
  const uint64_t stamp = LOAD_RELAXED(entry->stamp);
  const struct code_range *range = pointer_at(LOAD_RELAXED(entry->site.source));
  return entry_was_steady(entry, sequence) && stamp != 0 && stamp < STAMP_PERMANENT &&
         registry_stamp_holds(stamp, range, address);
}

struct cache_entry *entry_begin_writing(uint64_t key, uint64_t stamp) {
  bool had_key;
  struct cache_entry *entry = ring_begin_writing(&cache, key, &had_key);
  if (entry == NULL)
    return NULL;
  atomic_store_explicit(&entry->sequence, LOAD_RELAXED(entry->sequence) + 1, memory_order_release);
  atomic_thread_fence(memory_order_release);
  STORE_RELAXED(entry->stamp, stamp);
  return entry;
}

static uncoil_status decode(const struct fde *fde, uint64_t address, struct site *site) {
  if (!setting_is_on(SETTING_CACHE_OFF) && site_from_usual_fde(fde, address, site))
    return UNCOIL_OK;
  const uncoil_status status = site_from_rules(fde, address, site);
  if (status == UNCOIL_OK && setting_is_on(SETTING_CACHE_OFF))
    site->shape |= SITE_COMPLEX;
  return status;
}

/* A signal trampoline may have no table, and is as lasting as any other code in a module. */
static NOINLINE uncoil_status site_without_table(const uncoil_registers *frame,
                                                 struct checked_stamps *checked, struct site *site,
                                                 struct stamp *stamp) {
  const uint64_t pc = frame->value[UNCOIL_PC];
  struct module module;
  *site = (struct site){.shape = SITE_SIGNAL, .function_start = pc};
  if (frame->interrupted != 0 || !module_find(pc - 1, &module) ||
      !module_has_code_at(&module, pc - 1))
    return UNCOIL_NO_TABLE;
  stamp->value = stamp_of_load(checked, module.load);
  return is_signal_trampoline(&module_memory, pc) ? UNCOIL_OK : UNCOIL_NO_TABLE;
}

uncoil_status site_from_tables(const uncoil_registers *frame, struct checked_stamps *checked,
                               struct open_module *open, bool predicts, struct site *site,
                               struct stamp *stamp) {
  if (UNLIKELY(!setting_is_on(SETTINGS_LOADED)))
    settings_load();
  const uint64_t address = lookup_address(frame);
  struct local_program local;
  const struct found_code *const found = &local.origin.found;
  struct fde fde;
  *stamp = (struct stamp){0};
  uncoil_status status = local_find_fde(local_program(&local, open), frame, &fde);
  if (status == UNCOIL_NO_TABLE)
    return site_without_table(frame, checked, site, stamp);
  /* The LSDA is read next, and is as far from the CPU as the FDE was. */
  if (status == UNCOIL_OK && predicts && fde.lsda != 0)
    __builtin_prefetch(pointer_at(fde.lsda));
  if (status == UNCOIL_PROVIDER_FAILED)
    *site = (struct site){.shape = SITE_COMPLEX, .function_start = found->code.start};
  else if (status != UNCOIL_OK || (status = decode(&fde, address, site)) != UNCOIL_OK)
    return status;
  /* Registered code's personality and LSDA are believed, as libgcc believes them. */
  if (!local.origin.is_module) {
    *stamp = (struct stamp){found->rank != 0 ? registry_stamp(found, site->fde_bytes_read) : 0,
                            found->range};
    return UNCOIL_OK;
  }
  stamp->value = open->may_change ? 0 : stamp_of_load(checked, open->module.load);
  /* Predicting costs as much as asking, so it is no use where no load is known. */
  if ((site->shape & SITE_ASK) == 0 || open->module.load == LOAD_UNKNOWN)
    return UNCOIL_OK;
  /* At an interrupted address the stock personalities differ: libstdc++'s looks up the address, and
     libc++abi's the byte before. So there, as with the cache off, it is only checked. */
  if (predicts)
    predict_personality(
        &open->module, address,
        frame->interrupted == 0 && stamp->value != 0 && !setting_is_on(SETTING_CACHE_OFF), site);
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
  STORE_RELAXED(entry->site.source,
                rests_on_pointer(site->shape) ? site_personality(site) : address_of(stamp.range));
  ring_end_writing(entry, key);
  *hint = entry + 1;
}
