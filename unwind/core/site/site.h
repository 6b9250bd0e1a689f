/* A site is all that unwinding needs to know about one address, small enough to cache. */
#pragma once

#include "unwind/core/dwarf/rules.h"

/* The low bits of a site's shape. The CPU's own bits (arch/cpu.h) say where the registers are saved,
   below a CFA of `cfa_offset` plus the stack pointer. That CFA is the caller's stack pointer. */
enum site_flag {
  SITE_CFA_FROM_FP = 1 << 0, /* Plus the frame pointer instead. */

  /* Frames that are not like that. Only the general route steps out of them. */
  SITE_COMPLEX = 1 << 1,   /* Step by the full rules. */
  SITE_KIND = 7 << 2,      /* 0, or one of the next four. */
  SITE_OUTERMOST = 1 << 2, /* The return address is undefined. */
  SITE_SIGNAL = 2 << 2,    /* The caller's registers are in the kernel's ucontext_t. */
  /* GCC has realigned the stack. The CFA is the word at FP - cfa_offset. The caller's FP is the word at
     FP, and the shape counts as if the CFA were FRAME_LINK_BYTES above that. */
  SITE_REALIGNED = 3 << 2,
  SITE_SAVES_SCRATCH = 4 << 2, /* By another calling convention, it preserves more registers. */
  SITE_IRREGULAR = SITE_COMPLEX | SITE_KIND,

  /* What a throw has to do here. */
  SITE_CLEANUP = 1 << 5, /* The personality would only send us to `landing_pad`. */
  SITE_ASK = 1 << 6,     /* It is up to the personality. */
  SITE_HAS_WORK = SITE_CLEANUP | SITE_ASK,

  /* With SITE_ASK. */
  SITE_CLAUSES = 1 << 7,     /* Stock C++ catch clauses, at `landing_pad`: answers can be kept. */
  SITE_UNPREDICTED = 1 << 8, /* Only backtraces have come here, and they read no LSDA. */
  SITE_PERSONALITY_IS_INDIRECT = 1 << 9,
  /* Asking would crash: the LSDA is malformed or, where `personality` is 0, that was not code. */
  SITE_BROKEN = 1 << 10,

  /* With SITE_CLAUSES: one search of the call-site table costs more than learning an answer. So
     that none is needed to check the clauses, they have been found plain already. */
  SITE_LONG_TABLE = 1 << 11,
};

enum { FRAME_LINK_BYTES = 2 * SLOT_BYTES }; /* A saved frame pointer and a return address. */

ALWAYS_INLINE uint64_t site_kind(uint64_t shape) {
  return shape & SITE_KIND;
}

struct site {
  uint64_t shape;
  uint32_t cfa_offset;
  uint32_t fde_bytes_read; /* To make it. Not cached. */
  uint64_t function_start, personality, lsda;
  uint64_t landing_pad;
  uint64_t args_size;
};

ALWAYS_INLINE uint64_t site_cfa(const struct site *site, uint64_t sp, uint64_t fp) {
  return ((site->shape & SITE_CFA_FROM_FP) != 0 ? fp : sp) + site->cfa_offset;
}

/* Whether the site's shape leads from `sp` to a CFA above it, and within `limit`. */
ALWAYS_INLINE bool step_is_usual(const struct site *site, uint64_t sp, const uint64_t *fp,
                                 uint64_t limit, uint64_t *cfa) {
  *cfa = sp + site->cfa_offset; /* No wrapping: if `limit` is not 0, `sp` is on a stack. */
  if (UNLIKELY((site->shape & (SITE_IRREGULAR | SITE_CFA_FROM_FP)) != 0)) {
    *cfa = *fp + site->cfa_offset;
    if (UNLIKELY((site->shape & SITE_IRREGULAR) != 0 || *fp < sp || *fp > limit))
      return false;
  }
  return LIKELY(*cfa <= limit);
}

/* The function that a site's personality field leads to, or 0. */
ALWAYS_INLINE uint64_t site_personality(const struct site *site) {
  return (site->shape & SITE_PERSONALITY_IS_INDIRECT) != 0 ? load_word(site->personality)
                                                           : site->personality;
}

/* Whether what the site says of throws depends on a word that the program may change. */
ALWAYS_INLINE bool rests_on_pointer(uint64_t shape) {
  const bool is_predicted = (shape & (SITE_ASK | SITE_CLAUSES)) != SITE_ASK;
  const bool is_indirect = (shape & SITE_PERSONALITY_IS_INDIRECT) != 0;
  return is_predicted & is_indirect;
}

/* Makes the site for `address` from DWARF's row, with SITE_ASK if it has a personality. */
uncoil_status site_from_rules(const struct fde *fde, uint64_t address, struct site *site);

/* The same in one short pass, for the instructions that compilers emit. False for any other. */
bool site_from_usual_fde(const struct fde *fde, uint64_t address, struct site *site);

/* For those two: sets `shape` and `cfa_offset`. False if they cannot describe the frame. */
ALWAYS_INLINE bool site_set_shape(struct site *site, const struct fde *fde,
                                  const struct saves *saves, uint64_t cfa_register,
                                  uint64_t cfa_offset) {
  site->shape = cfa_register == UNCOIL_FP ? SITE_CFA_FROM_FP : 0;
  site->shape |= saves_have_scratch(saves) ? SITE_SAVES_SCRATCH : 0U;
  site->cfa_offset = (uint32_t)cfa_offset;
  return (cfa_register == UNCOIL_SP || cfa_register == UNCOIL_FP) && cfa_offset <= UINT32_MAX &&
         shape_from_saves(saves, fde->marks, cfa_offset, &site->shape);
}

/* And then all that is the same throughout the function. */
ALWAYS_INLINE void site_set_function(struct site *site, const struct fde *fde) {
  site->function_start = fde->start;
  site->personality = fde->personality;
  site->lsda = fde->lsda;
  site->landing_pad = 0;
  if (fde->personality != 0)
    site->shape |=
        fde->personality_is_indirect ? SITE_ASK | SITE_PERSONALITY_IS_INDIRECT : SITE_ASK;
}
