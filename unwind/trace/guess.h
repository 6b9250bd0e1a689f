/* A way past code that has no table. Backtraces may guess; exceptions never do. */
#pragma once

#include "unwind/core/step/program.h"

/* UNCOIL_OK, UNCOIL_END_OF_STACK at the start of a fiber or goroutine, or UNCOIL_NO_TABLE if
   nothing plausible is found. */
uncoil_status guess_caller(struct program *program, const uncoil_registers *frame,
                           const struct memory *stack, struct caller *caller);

/* The same for this process's code. */
uncoil_status guess_local_caller(const uncoil_registers *frame, const struct memory *stack,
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

/* The frame pointer of a frame at the return address `pc` led to `caller_pc`. If that is 0, such a
   frame starts its stack. They count only for a frame that is known to have no table still. */
void past_guesses_add(uint64_t pc, uint64_t caller_pc);
bool past_guesses_have(uint64_t pc, uint64_t caller_pc);

/* A step on a cursor's target: by whatever describes the frame, or else by a guess. */
uncoil_status target_caller(const uncoil_target *target, const uncoil_registers *frame,
                            struct caller *caller);

/* Whether a return address there points at nothing at all. */
bool target_address_is_junk(const uncoil_target *target, const uncoil_registers *frame);
