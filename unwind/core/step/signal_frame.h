/* The frame that the kernel makes for a signal handler, for when no table describes it. */
#pragma once

#include "unwind/core/step/caller.h"
#include "unwind/core/step/code_bytes.h"

/* Whether the code at `address` makes the rt_sigreturn system call. */
bool is_signal_trampoline(const struct memory *memory, uint64_t address);

/* The kernel's "return address" follows no call, so the byte before a trampoline may well be the
   last of some other function, whose FDE a lookup then finds. */
bool is_trampoline_after_function(const struct fde *fde, const uncoil_registers *frame,
                                  const struct memory *memory);

/* UNCOIL_NO_TABLE if the frame is not in a trampoline. */
uncoil_status caller_of_signal_trampoline(const uncoil_registers *frame,
                                          const struct memory *memory, struct caller *caller);

/* Reads the registers in a ucontext_t. */
bool registers_from_ucontext(const struct memory *memory, uint64_t ucontext,
                             uncoil_registers *registers);
