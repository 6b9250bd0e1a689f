/* Code that has no table, but whose instructions prove where its caller is: the signal trampoline,
   the middle of libc's clone, and stubs that only jump. Throws rely on that too. */
#pragma once

#include "unwind/arch/code.h"

/* The modules of the process that is being unwound. */
struct program_code {
  struct memory memory; /* Their data too: a stub jumps through the GOT. */
  /* UNCOIL_OK if an FDE covers `address`. Its bytes must outlast the call. */
  uncoil_status (*find_fde)(const struct program_code *code, uint64_t address, struct fde *fde);
  const void *data;
};

/* UNCOIL_NO_TABLE if the frame is in none of them. */
uncoil_status caller_of_stub(const uncoil_registers *frame, const struct program_code *code,
                             const struct memory *stack, struct caller *caller);

/* The kernel's "return address" follows no call, so the byte before a trampoline may well be the
   last of some other function, whose FDE a lookup then finds. */
bool is_trampoline_after_function(const struct fde *fde, const uncoil_registers *frame,
                                  const struct memory *code);

/* The caller of a frame in a signal trampoline. `saved_at` is as for caller_with_slots. */
uncoil_status caller_of_signal(const uncoil_registers *frame, const struct memory *stack,
                               struct caller *caller, uint64_t *saved_at);

/* The registers in a ucontext_t that is known to be readable. `saved_at` may be null. */
void registers_in_ucontext(uint64_t ucontext, uncoil_registers *registers, uint64_t *saved_at);
