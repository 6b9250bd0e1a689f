/* A way past code that has no table. Backtraces may guess; exceptions never do. */
#pragma once

#include "unwind/core/step/caller.h"

/* UNCOIL_OK, UNCOIL_END_OF_STACK at the start of a fiber or goroutine, or UNCOIL_NO_TABLE if
   nothing plausible is found. `code` and `stack` read those. */
uncoil_status guess_caller(const uncoil_registers *frame, const struct memory *code,
                           const struct memory *stack, struct caller *caller);

/* A %rbp far above %rsp is taken for data, or for a pointer into another stack. */
static inline bool may_be_frame_pointer(uint64_t sp, uint64_t rbp) {
  enum { LARGEST_GUESSED_FRAME = 1 << 20 };
  return rbp % sizeof(uint64_t) == 0 && rbp - sp <= LARGEST_GUESSED_FRAME;
}
