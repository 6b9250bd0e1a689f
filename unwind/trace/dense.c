#include "unwind/trace/dense.h"

_Alignas(PAGE_BYTES) _Atomic uint64_t dense_words[1 << DENSE_INDEX_BITS];

/* 0 if the fields cannot say it. */
static uint64_t fields_of(uint64_t shape, uint32_t cfa_offset) {
  if ((shape & SITE_OUTERMOST) != 0)
    return DENSE_OUTERMOST;
  const uint64_t slots = cfa_offset / SLOT_BYTES;
  if ((shape & SITE_IRREGULAR) != 0 || cfa_offset % SLOT_BYTES != 0 || slots > DENSE_SLOTS)
    return 0;
  const uint64_t rbp = shape_rbp_slot(shape) == 0 ? 0 : shape_rbp_slot(shape) - 1;
  if (rbp > DENSE_RBP >> DENSE_RBP_SHIFT || slots <= rbp)
    return 0;
  const uint64_t fields = rbp << DENSE_RBP_SHIFT | slots;
  if ((shape & SITE_CFA_FROM_RBP) != 0)
    return fields | DENSE_FROM_RBP;
  return slots <= DENSE_SMALL_SLOTS ? fields | DENSE_SMALL : fields;
}

void dense_add(const struct ring_entry *entry, uint64_t ip) {
  /* With no load proved, only a permanent module's site can be read. */
  static const struct proofs nothing_loaded = {STAMP_PERMANENT, {STAMP_PERMANENT, STAMP_PERMANENT}};
  uint64_t shape;
  uint32_t cfa_offset;
  if (!site_read_step(entry, ip, &nothing_loaded, &shape, &cfa_offset))
    return;
  const uint64_t fields = fields_of(shape, cfa_offset);
  if (fields == 0 || ip >> (64 - DENSE_ADDRESS_SHIFT) != 0 || dense_find(ip) != 0)
    return;
  /* With all three taken the site cache goes on serving: evicting would write on every walk. */
  _Atomic uint64_t *place = dense_home(ip);
  if (LOAD_RELAXED(*place) != 0)
    place = dense_spare(ip, LOAD_RELAXED(*dense_spare(ip, 0)) != 0);
  if (LOAD_RELAXED(*place) == 0)
    STORE_RELAXED(*place, ip << DENSE_ADDRESS_SHIFT | fields);
}

void dense_forget(uint64_t first, uint64_t last) {
  for (size_t i = 0; i < COUNT_OF(dense_words); i++) {
    const uint64_t ip = LOAD_RELAXED(dense_words[i]) >> DENSE_ADDRESS_SHIFT;
    if (ip != 0 && ip - 1 >= first && ip - 1 <= last)
      STORE_RELAXED(dense_words[i], 0);
  }
}
