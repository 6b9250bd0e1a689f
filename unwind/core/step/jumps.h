/* Code with no table that only leads elsewhere: the PLT of a linker that describes none, a thunk,
   the end of a hook's trampoline. Such code looks alike whatever it has pushed before, so its shape
   proves nothing. Instead it is run, on a copy of the registers, until it reaches code that has a
   table, and the frame is unwound from there. */
#pragma once

#include "unwind/core/step/caller.h"

/* The modules of the process that is being unwound. */
struct program_code {
  struct memory memory; /* Their data too: a stub jumps through the GOT. */
  /* UNCOIL_OK if an FDE covers `address`. Its bytes must outlast the call. */
  uncoil_status (*find_fde)(const struct program_code *code, uint64_t address, struct fde *fde);
  const void *data;
};

/* UNCOIL_NO_TABLE unless the frame was interrupted in such code. */
uncoil_status caller_of_jump(const uncoil_registers *frame, const struct program_code *code,
                             const struct memory *stack, struct caller *caller);
