/* A site is all that unwinding needs to know about one address, small enough to cache. */
#pragma once

#include "unwind/core/dwarf/rules.h"

/* The low bits of a site's shape. */
enum site_flag {
  SITE_CFA_FROM_RBP = 1 << 0,

  /* Frames that the equations below do not describe. */
  SITE_COMPLEX = 1 << 1,   /* Step by the full rules. */
  SITE_OUTERMOST = 1 << 2, /* The return address is undefined. */
  SITE_SIGNAL = 1 << 3,    /* The caller's registers are in the kernel's ucontext_t, at %rsp. */
  SITE_IRREGULAR = SITE_COMPLEX | SITE_OUTERMOST | SITE_SIGNAL,

  /* What a throw has to do here. */
  SITE_CLEANUP = 1 << 4, /* The personality would only send us to `landing_pad`. */
  SITE_ASK = 1 << 5,     /* It is up to the personality. */
  SITE_HAS_WORK = SITE_CLEANUP | SITE_ASK,

  /* With SITE_ASK. */
  SITE_CLAUSES = 1 << 6, /* Stock C++ catch clauses, at `landing_pad`: answers can be remembered. */
  SITE_PERSONALITY_IS_SLOT = 1 << 7,
  SITE_BAD_PERSONALITY = 1 << 8, /* Calling it would crash. Backtraces go on. */
  SITE_BAD_LSDA = 1 << 9,        /* Likewise. */

  /* With SITE_COMPLEX: GCC has realigned the stack. The CFA is the word at %rbp - cfa_offset, and
     the caller's %rbp the word at %rbp. That is all that an array backtrace needs. */
  SITE_REALIGNED = 1 << 10,

  /* With SITE_CLAUSES: the call-site table is so long that one search of it costs more than learning
     an answer. So that none is needed to check the clauses, they have been found plain already. */
  SITE_LONG_TABLE = 1 << 11,
};

/* The rest of a shape describes the top of the frame. Slot N is the word at CFA - 8 * N.

     CFA = (%rsp or %rbp) + cfa_offset      the caller's %rsp = CFA      its %rip = slot 1

   Four bits give the slot of %rbp, or 0. Then comes a list, with four bits for each of slots 2 to
   13: the register saved there, LIST_HOLE, or 0 at the list's end. */
enum { SHAPE_RBP_SHIFT = 12, SHAPE_LIST_SHIFT = 16, FIRST_LISTED_SLOT = 2, LAST_LISTED_SLOT = 13 };
enum { LIST_ENTRY_BITS = 4, LIST_ENTRY_MASK = 15, LIST_HOLE = UNCOIL_RSP };
enum { SLOT_BYTES = 8, DEEPEST_SLOT_BYTES = LAST_LISTED_SLOT * SLOT_BYTES };

struct site {
  uint64_t shape;
  uint32_t cfa_offset;
  uint64_t function_start, personality, lsda;
  uint64_t landing_pad;
  uint64_t args_size;
};

ALWAYS_INLINE uint64_t shape_rbp_slot(uint64_t shape) {
  return shape >> SHAPE_RBP_SHIFT & LIST_ENTRY_MASK;
}

ALWAYS_INLINE uint64_t shape_cfa(uint64_t shape, uint32_t cfa_offset, uint64_t sp, uint64_t rbp) {
  return ((shape & SITE_CFA_FROM_RBP) != 0 ? rbp : sp) + cfa_offset;
}

/* Loads the saved registers into `value`, by DWARF number, and spoils its %rsp. Unless `saved_at`
   is null, notes there where each was. */
ALWAYS_INLINE void shape_restore(uint64_t shape, uint64_t cfa, uint64_t *value,
                                 uint64_t *saved_at) {
  uint64_t slot = cfa - (uint64_t)FIRST_LISTED_SLOT * SLOT_BYTES;
  for (uint64_t list = shape >> SHAPE_LIST_SHIFT; list != 0; list >>= LIST_ENTRY_BITS) {
    value[list & LIST_ENTRY_MASK] = load_word(slot);
    if (saved_at != NULL)
      saved_at[list & LIST_ENTRY_MASK] = slot;
    slot -= SLOT_BYTES;
  }
}

/* The function that a site's personality field leads to, or 0. */
ALWAYS_INLINE uint64_t site_personality(const struct site *site) {
  return (site->shape & SITE_PERSONALITY_IS_SLOT) != 0 ? load_word(site->personality)
                                                       : site->personality;
}

/* Makes the site for `address` from DWARF's row, with SITE_ASK if it has a personality. */
uncoil_status site_from_rules(const struct fde *fde, uint64_t address, struct site *site);

/* The same in one short pass, for the instructions that compilers emit. False for any other. */
bool site_from_usual_fde(const struct fde *fde, uint64_t address, struct site *site);

/* For those two, once they have set `cfa_offset`. `slots` has four bits for each register, with its slot or 0. */
void site_complete(const struct fde *fde, uint64_t flags, uint64_t slots, struct site *site);
