#include "unwind/trace/step_cache.h"

#include "unwind/core/base/settings.h"

/* The key of an entry that is being written. A writer who finds it there gives up. */
#define KEY_BUSY (UINT64_C(1) << 63)

struct step_memory step_memory;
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
  struct step_entry *entry = ring_entry_for(&steps, key);
  const uint64_t old_key = atomic_exchange_explicit(&entry->key, KEY_BUSY, memory_order_acquire);
  if (old_key == KEY_BUSY)
    return true;
  if (old_key != 0) {
    /* A reader who has the new count cannot match the old key, and one who has the new step gets the
       new count at its end. */
    atomic_fetch_add_explicit(&steps_overwritten, 1, memory_order_release);
    atomic_thread_fence(memory_order_release);
  }
  STORE_RELAXED(entry->outline, step.outline);
  STORE_RELAXED(entry->tag, step.tag);
  atomic_store_explicit(&entry->key, key, memory_order_release);
  ring_relist(&steps, entry, old_key, key);
  *hint = entry + 1;
  return true;
}
