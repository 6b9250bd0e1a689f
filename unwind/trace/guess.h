/* A way past code that has no table. Backtraces may guess; exceptions never do. */
#pragma once

#include "unwind/core/stack/reach.h"
#include "unwind/core/step/caller.h"

/* UNCOIL_OK, UNCOIL_END_OF_STACK at the start of a fiber or goroutine, or UNCOIL_NO_TABLE if
   nothing plausible is found. `code` and `stack` read those. `may_read_code` is for a libc
   that has no tables. */
uncoil_status guess_caller(const uncoil_registers *frame, bool may_read_code,
                           const struct memory *code, const struct memory *stack,
                           struct caller *caller);

/* Follows that, where the caller has a table. On some CPUs a frame pointer does not show where its
   frame ends, but the caller's own does. Failing that, the caller is the last frame. */
void settle_guessed_caller(const struct fde *fde, struct caller *caller);
void settle_guessed_local_caller(struct caller *caller);

static inline bool guess_needs_settling(uncoil_status status, const struct caller *caller) {
  return !FRAME_LINK_IS_AT_TOP && status == UNCOIL_OK &&
         caller->found_by == UNCOIL_FOUND_BY_FRAME_POINTER;
}

/* Both, for a frame of this thread. */
uncoil_status guess_local_caller(const uncoil_registers *frame, const struct stack_reach *reach,
                                 struct caller *caller);

/* What a prologue leaves at the frame pointer. */
struct frame_link {
  uint64_t fp, return_address;
};

/* A frame pointer far above the stack pointer is taken for data, or for a pointer into another stack. */
static inline bool may_be_frame_pointer(uint64_t sp, uint64_t fp) {
  enum { LARGEST_GUESSED_FRAME = 1 << 20 };
  return fp % sizeof(uint64_t) == 0 && fp - sp <= LARGEST_GUESSED_FRAME;
}
