#include "unwind/trace/dense.h"

/* A word is 0, or a return address above these fields. */
enum {
  DENSE_FROM_RBP = 1,
  DENSE_OUTERMOST = 2,
  DENSE_OFFSET_MASK = 0x3ff8, /* CFA = (%rsp or %rbp) + this */
  DENSE_RBP_SHIFT = 14,       /* Three bits: 0, or the caller's %rbp is in slot 1 + this. */
  DENSE_RBP_MASK = 7,
  DENSE_ADDRESS_SHIFT = 17,
  DENSE_INDEX_BITS = 14,
};

/* An address is at its home, or else in its spare pair. Relaxed: each word is true by itself. */
static _Alignas(PAGE_BYTES) _Atomic uint64_t words[1 << DENSE_INDEX_BITS];

/* Each step waits for this, so it is only a shift. It also puts nearby calls on one cache line. */
ALWAYS_INLINE _Atomic uint64_t *home_of(uint64_t ip) {
  return &words[ip / 16 % COUNT_OF(words)];
}

ALWAYS_INLINE _Atomic uint64_t *spare_of(uint64_t ip, uint32_t which) {
  return &words[fold_address(ip, DENSE_INDEX_BITS) ^ which];
}

ALWAYS_INLINE bool is_for(uint64_t word, uint64_t ip) {
  return word >> DENSE_ADDRESS_SHIFT == ip;
}

/* The fields for a site, or 0 if they cannot say it. No slot that they name is below the base. */
static uint64_t fields_of(const struct site *site) {
  if ((site->shape & SITE_OUTERMOST) != 0)
    return DENSE_OUTERMOST;
  if ((site->shape & SITE_IRREGULAR) != 0 || (site->cfa_offset & ~(uint64_t)DENSE_OFFSET_MASK) != 0)
    return 0;
  const uint64_t rbp = shape_rbp_slot(site->shape) == 0 ? 0 : shape_rbp_slot(site->shape) - 1;
  if (rbp > DENSE_RBP_MASK || site->cfa_offset < (rbp + 1) * sizeof(uint64_t))
    return 0;
  return rbp << DENSE_RBP_SHIFT | site->cfa_offset |
         ((site->shape & SITE_CFA_FROM_RBP) != 0 ? DENSE_FROM_RBP : 0);
}

static NOINLINE uint64_t fields_from_site_cache(struct proofs *proofs, uint64_t ip) {
  struct site site;
  const struct ring_entry *entry = site_recall(ip, proofs, &site);
  if (entry == NULL)
    return 0;
  uint64_t shape;
  uint32_t cfa_offset;
  /* With no load proved, only a permanent module's site can be read. */
  const bool is_permanent = site_read(entry, ip, &(struct proofs){.permanent = STAMP_PERMANENT}, 0,
                                      &shape, &cfa_offset, NULL);
  const uint64_t fields = fields_of(&site);
  if (fields != 0 && is_permanent && ip >> (64 - DENSE_ADDRESS_SHIFT) == 0) {
    /* With all three taken the site cache goes on serving: evicting would write on every walk. */
    _Atomic uint64_t *place = home_of(ip);
    if (LOAD_RELAXED(*place) != 0)
      place = spare_of(ip, LOAD_RELAXED(*spare_of(ip, 0)) != 0);
    if (LOAD_RELAXED(*place) == 0)
      atomic_store_explicit(place, ip << DENSE_ADDRESS_SHIFT | fields, memory_order_relaxed);
  }
  return fields;
}

int dense_backtrace(struct walk *walk, void **addresses, int capacity, bool *is_done) {
  const uint64_t limit = walk->stack_limit;
  uint64_t ip = walk->registers.value[UNCOIL_RIP];
  uint64_t sp = walk->registers.value[UNCOIL_RSP];
  uint64_t rbp = walk->registers.value[UNCOIL_RBP];
  void **at = addresses;
  *is_done = false;
  if (limit == 0 || walk->registers.interrupted != 0 || walk->proofs.permanent != STAMP_PERMANENT)
    return 0;
  for (void **const end = addresses + capacity; at < end;) {
    uint64_t word = LOAD_RELAXED(*home_of(ip));
    if (UNLIKELY(!is_for(word, ip))) {
      word = LOAD_RELAXED(*spare_of(ip, 0));
      if (!is_for(word, ip))
        word = LOAD_RELAXED(*spare_of(ip, 1));
      if (!is_for(word, ip))
        word = fields_from_site_cache(&walk->proofs, ip);
    }
    if ((word & DENSE_FROM_RBP) != 0) {
      if (UNLIKELY(rbp < sp || rbp > limit))
        break;
      sp = rbp;
    }
    const uint64_t offset = word & DENSE_OFFSET_MASK;
    if (UNLIKELY(offset == 0 || sp + offset > limit)) {
      if ((word & DENSE_OUTERMOST) != 0) {
        *at++ = pointer_at(ip);
        *is_done = true;
      }
      break;
    }
    *at++ = pointer_at(ip);
    ip = load_word(sp - sizeof(uint64_t) + offset);
    sp += offset;
    /* Without a branch, since which functions save it is hard to predict. */
    const uint64_t rbp_slot = word >> DENSE_RBP_SHIFT & DENSE_RBP_MASK;
    uint64_t saved = load_word(sp - (rbp_slot + 1) * sizeof(uint64_t));
    __asm__("" : "+r"(saved));
    rbp = rbp_slot != 0 ? saved : rbp;
  }
  return (int)(at - addresses);
}
