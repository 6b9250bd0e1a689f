/* The seam for CPUs, second part: code that has no table, known by its instructions. `code` and
   `stack` read those two kinds of memory, in any process. */
#pragma once

#include "unwind/core/step/caller.h"

/* ---- Proofs, which throws rely on too */

/* Whether the code at `address` makes the rt_sigreturn system call. */
bool is_signal_trampoline(const struct memory *code, uint64_t address);

/* The same for a frame, which may have been interrupted partway through. */
bool is_in_signal_trampoline(const uncoil_registers *frame, const struct memory *code);

/* Whether the instruction that ends at `address` looks like a direct call. */
bool follows_direct_call(const struct memory *code, uint64_t address);

/* For a frame that was interrupted where libc or a linker leaves no FDE, and running on would not help:
   just after the system call that starts a thread, say. UNCOIL_NO_TABLE for any other. */
uncoil_status caller_of_known_code(const uncoil_registers *frame, const struct memory *code,
                                   const struct memory *stack, struct caller *caller);

/* Runs one instruction on `registers`, but stores nothing. False if it is none of those that
   linkers' stubs are made of. */
bool run_stub_instruction(const struct memory *code, uncoil_registers *registers);

/* Whether this is what makecontext gives a fiber's function to return to. */
bool code_starts_fiber(const struct memory *code, uint64_t address);

/* ---- Evidence for a backtrace's guesses */

/* What the bytes before an address can be read as. */
enum precursor {
  PRECURSOR_OTHER,
  PRECURSOR_BREAK, /* A jump, return, trap or padding: the address may begin a piece of code. */
  PRECURSOR_CALL
};
enum precursor precursor_of(const struct memory *code, uint64_t address);

/* Whether the code sets up a frame pointer. */
bool code_is_prologue(const struct memory *code, uint64_t address);

/* Whether this is what a goroutine's function returns to. */
bool code_starts_goroutine(const struct memory *code, uint64_t address);

/* For compiled code with no table and no frame pointer, which is how musl is built. UNCOIL_OK,
   UNCOIL_END_OF_STACK where musl calls main or a thread's function, or UNCOIL_NO_TABLE. It is in the
   port's folder musl/, which only the tools and a build for musl have. */
uncoil_status caller_by_reading_code(const uncoil_registers *frame, const struct memory *code,
                                     const struct memory *stack, struct caller *caller);

/* For an interrupted function that has yet to set its frame pointer, or has given it back.
   UNCOIL_NO_TABLE for any other. */
uncoil_status caller_of_frameless(const uncoil_registers *frame, const struct memory *code,
                                  const struct memory *stack, struct caller *caller);
