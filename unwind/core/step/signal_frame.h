/* The frame that the kernel makes for a signal handler. */
#pragma once

#include <ucontext.h>

#include "unwind/core/step/caller.h"
#include "unwind/core/step/code_bytes.h"

/* Whether the code at `address` makes the rt_sigreturn system call. */
bool is_signal_trampoline(const struct memory *memory, uint64_t address);

/* The kernel's "return address" follows no call, so the byte before a trampoline may well be the
   last of some other function, whose FDE a lookup then finds. */
bool is_trampoline_after_function(const struct fde *fde, const uncoil_registers *frame,
                                  const struct memory *memory);

/* UNCOIL_NO_TABLE if the frame is not in a trampoline. */
uncoil_status caller_of_signal_trampoline(const uncoil_registers *frame, const struct memory *code,
                                          const struct memory *stack, struct caller *caller);

ALWAYS_INLINE uint64_t place_in_ucontext(uint64_t ucontext, uint32_t number) {
  static const uint8_t index_of_register[UNCOIL_REGISTER_COUNT] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  return ucontext + offsetof(ucontext_t, uc_mcontext.gregs) +
         index_of_register[number] * sizeof(uint64_t);
}

/* Completes a caller whose registers were read from a signal's context. `saved_at` may be null. */
void caller_in_ucontext(uint64_t ucontext, struct caller *caller, uint64_t *saved_at);

/* Reads the registers in a ucontext_t. */
bool registers_from_ucontext(const struct memory *memory, uint64_t ucontext,
                             uncoil_registers *registers);
