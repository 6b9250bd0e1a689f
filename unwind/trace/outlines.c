#include "unwind/trace/outlines.h"

#include "unwind/core/base/settings.h"

struct outline_memory outline_memory;
_Atomic uint8_t likely_offsets[LIKELY_OFFSETS];
START_UP_DATA struct ring_counts outline_counts;
_Alignas(CACHE_LINE_BYTES) START_UP_DATA _Atomic uint64_t outlines_overwritten;

struct tagged_outline outline_of_site(const struct site *site, uint64_t stamp) {
  const uint64_t shape = site->shape;
  const uint32_t tag = tag_of_stamp(stamp);
  if ((shape & SITE_IRREGULAR) == SITE_REALIGNED)
    return (struct tagged_outline){site->cfa_offset, tag + OUTLINE_REALIGNED};
  const uint32_t outline = outline_of_shape(shape, site->cfa_offset);
  const enum outline_kind kind = (shape & SITE_COMPLEX) != 0          ? OUTLINE_COMPLEX
                                 : site_kind(shape) == SITE_OUTERMOST ? OUTLINE_OUTERMOST
                                 : site_kind(shape) == SITE_SIGNAL    ? OUTLINE_SIGNAL
                                 : outline == 0                       ? OUTLINE_COMPLEX
                                 : (shape & SITE_CFA_FROM_FP) != 0    ? OUTLINE_FROM_FP
                                                                      : OUTLINE_FROM_SP;
  return (struct tagged_outline){outline, tag + kind};
}

bool outline_keep(uint64_t key, struct tagged_outline kept, outline_hint *hint) {
  if (kept.tag <= OUTLINE_KIND_MASK || !settings_allow_caching())
    return false;
  bool had_key;
  struct outline_entry *entry = ring_begin_writing(&outlines, key, &had_key);
  if (entry == NULL)
    return true;
  if (had_key) {
    atomic_fetch_add_explicit(&outlines_overwritten, 1, memory_order_release);
    atomic_thread_fence(memory_order_release);
  }
  STORE_RELAXED(entry->outline, kept.outline);
  STORE_RELAXED(entry->tag, kept.tag);
  ring_end_writing(entry, key);
  STORE_RELAXED(*likely_offset(key), (uint8_t)(outline_cfa_offset(kept.outline) / SLOT_BYTES));
  *hint = entry + 1;
  return true;
}
