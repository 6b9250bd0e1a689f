/* From a frame to its caller by all of DWARF's rules, over any memory. Every fast path must
   agree with it. */
#pragma once

#include "unwind/core/dwarf/fde.h"
#include "unwind/core/dwarf/frame.h"

struct caller {
  uncoil_registers registers; /* PC is 0 after the outermost frame. */
  uint64_t cfa;               /* The frame's own. Set even if the step fails later; else 0. */
  uint64_t return_slot;       /* Where the return address was read from, or 0. */
  register_set carried;       /* Of those that are known, the ones that users are not shown. */
  uncoil_found_by found_by;
  uint32_t operations;
  bool is_in_ucontext; /* Its registers are from the kernel's, in which `return_slot` then lies. */
  /* If the return address was signed: the register that still has it so, and the CIE's marks. */
  bool was_signed;
  uint8_t signed_register, marks;
};

/* By the FDE's rules for the frame's address. `saved_at` is null, or has the address where each of
   the frame's registers is saved, or 0; it is changed to say the same of the caller's. */
uncoil_status caller_by_table(const struct fde *fde, const uncoil_registers *frame,
                              const struct memory *memory, struct caller *caller,
                              uint64_t *saved_at);

/* Ends walks that would never end. Zero it to start. */
struct progress_guard {
  uint32_t irregular_steps, operations;
  uint64_t sp, pc; /* A frame that was seen before, once there has been an irregular step. */
};

/* Switches of stack, and frames that keep their return address anywhere but in themselves. */
enum { MAX_IRREGULAR_STEPS = 65536 };
/* Or many frames, each with expressions just short of their own limit, could take hours. */
enum { MAX_OPERATIONS_IN_WALK = 10000000 };

/* UNCOIL_OK, UNCOIL_NO_PROGRESS or UNCOIL_BAD_EXPRESSION. */
uncoil_status progress_check(struct progress_guard *guard, const uncoil_registers *frame,
                             const struct caller *caller);
