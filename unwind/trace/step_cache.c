#include "unwind/trace/step_cache.h"

#include "unwind/core/base/settings.h"

struct step_memory step_memory;
_Atomic uint8_t likely_offsets[LIKELY_OFFSETS];
START_UP_DATA struct ring_counts step_counts;
_Alignas(CACHE_LINE_BYTES) START_UP_DATA _Atomic uint64_t steps_overwritten;

struct step step_of_site(const struct site *site, uint64_t stamp) {
  const uint64_t shape = site->shape;
  const uint32_t tag = tag_of_stamp(stamp);
  if ((shape & SITE_REALIGNED) != 0)
    return (struct step){site->cfa_offset, tag + STEP_REALIGNED};
  const uint32_t outline = outline_of_shape(shape, site->cfa_offset);
  const enum step_kind kind = (shape & SITE_COMPLEX) != 0       ? STEP_COMPLEX
                              : (shape & SITE_OUTERMOST) != 0   ? STEP_OUTERMOST
                              : (shape & SITE_SIGNAL) != 0      ? STEP_SIGNAL
                              : outline == 0                    ? STEP_COMPLEX
                              : (shape & SITE_CFA_FROM_FP) != 0 ? STEP_FROM_FP
                                                                : STEP_FROM_SP;
  return (struct step){outline, tag + kind};
}

bool step_keep(uint64_t key, struct step step, step_hint *hint) {
  if (step.tag <= STEP_KIND_MASK || !settings_allow_caching())
    return false;
  bool had_key;
  struct step_entry *entry = ring_begin_writing(&steps, key, &had_key);
  if (entry == NULL)
    return true;
  if (had_key) {
    atomic_fetch_add_explicit(&steps_overwritten, 1, memory_order_release);
    atomic_thread_fence(memory_order_release);
  }
  STORE_RELAXED(entry->outline, step.outline);
  STORE_RELAXED(entry->tag, step.tag);
  ring_end_writing(entry, key);
  STORE_RELAXED(*likely_offset(key), (uint8_t)(outline_cfa_offset(step.outline) / SLOT_BYTES));
  *hint = entry + 1;
  return true;
}
