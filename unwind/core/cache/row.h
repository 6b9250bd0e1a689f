/* All that unwinding needs to know about one address, small enough to cache. */
#pragma once

#include "unwind/core/dwarf/rules.h"
#include "unwind/core/step/lookup.h"

/* The low byte of a row's shape. */
enum row_flag {
  ROW_CFA_FROM_RBP = 1,
  ROW_COMPLEX = 2,   /* The equations below cannot say it: step by the full rules. */
  ROW_OUTERMOST = 4, /* The return address is undefined. */
  ROW_CLEANUP = 8,   /* The personality would only send us to `landing_pad`. */
  ROW_ASK = 16,      /* The personality must be called. */
  ROW_PERSONALITY_IS_SLOT = 32,
  ROW_BAD_PERSONALITY = 64, /* With ROW_ASK: calling it would crash. Backtraces go on. */
  ROW_BAD_LSDA = 128,       /* Likewise. */
  ROW_ANY = 0,              /* For walk_seek: every frame is wanted. */
};

/* The rest of a shape describes the top of the frame. Slot N is the word at CFA - 8 * N.

     CFA = (%rsp or %rbp) + cfa_offset      the caller's %rsp = CFA      its %rip = slot 1

   One byte gives the bytes from the deepest slot in use to the CFA. Then comes a list: for each of
   slots 2 to 13, four bits with the number of the register saved there, or 0. */
enum { SHAPE_DEPTH_SHIFT = 8, SHAPE_LIST_SHIFT = 16, FIRST_LISTED_SLOT = 2, LAST_LISTED_SLOT = 13 };
enum { MAX_CFA_OFFSET = 8 * UINT16_MAX, LIST_ENTRY_BITS = 4, LIST_ENTRY_MASK = 15 };

struct row {
  uint64_t shape;
  uint32_t cfa_offset;
  /* With ROW_ASK: 0, or what to show the personality for `lsda` (personality/predict/excerpt_store.h). */
  uint32_t excerpt;
  uint64_t function_start, personality, lsda;
  uint64_t landing_pad;
  uint64_t args_size;
  struct cached_row *cached; /* Where the cache has it, or null. Only ever used as a hint. */
};

ALWAYS_INLINE uint64_t shape_depth(uint64_t shape) {
  return (uint8_t)(shape >> SHAPE_DEPTH_SHIFT);
}

/* The function that a row's personality field leads to, or 0. */
ALWAYS_INLINE uint64_t row_personality(const struct row *row) {
  return (row->shape & ROW_PERSONALITY_IS_SLOT) != 0 ? load_word(row->personality)
                                                     : row->personality;
}

/* Makes the row for `address`, with ROW_ASK if it has a personality. */
uncoil_status row_from_fde(const struct fde *fde, uint64_t address, struct row *row);

/* Hook, in personality/predict/shortcut.c. Checks the personality of a ROW_ASK row; if `may_shortcut` and
   its answer is certain, replaces ROW_ASK with ROW_CLEANUP or with nothing. */
void hook_classify_call_site(const struct lookup *lookup, uint64_t address, bool may_shortcut,
                             struct row *row);
