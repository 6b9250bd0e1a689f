/* The plain and complete way from a frame to its caller, over any memory. Every fast path must
   agree with it. */
#pragma once

#include "unwind/core/dwarf/fde.h"
#include "unwind/core/dwarf/frame.h"

struct caller {
  uncoil_registers registers; /* RIP is 0 after the outermost frame. Unknown ones are 0. */
  uint64_t cfa;               /* The frame's own. Set even if the step fails later; else 0. */
  uint64_t return_slot;       /* Where the return address was read from, or 0. */
  uncoil_found_by found_by;
  uint32_t expression_steps;
};

/* By the FDE's rules for the frame's address. */
uncoil_status caller_by_table(const struct fde *fde, const uncoil_registers *frame,
                              const struct memory *memory, struct caller *caller);

/* For a frame that has pushed `words` below its return address and changed nothing else. */
uncoil_status caller_by_stack_top(const uncoil_registers *frame, uint64_t words,
                                  const struct memory *memory, struct caller *caller);

/* Ends walks that would never end. Zero it to start. */
struct progress_guard {
  uint32_t irregular_steps, expression_steps;
  uint64_t sp, ip; /* A frame that was seen before, once there has been an irregular step. */
};

/* Switches of stack, and frames that keep their return address anywhere but in themselves. */
enum { MAX_IRREGULAR_STEPS = 65536 };
/* Or many frames, each with expressions just short of their own limit, could take hours. */
enum { MAX_EXPRESSION_STEPS_IN_WALK = 10000000 };

/* UNCOIL_OK, UNCOIL_NO_PROGRESS or UNCOIL_BAD_EXPRESSION. */
uncoil_status progress_check(struct progress_guard *guard, const uncoil_registers *frame,
                             const struct caller *caller);
