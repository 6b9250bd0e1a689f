/* Backtraces, and a cursor that walks a stack frame by frame. The manual is unwind/trace/README.md.
   Every function here is signal-safe: it allocates nothing, keeps errno, and takes no lock, except
   the loader's before glibc 2.35. */
#ifndef UNCOIL_TRACE_H
#define UNCOIL_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "status.h"

/* uncoil_register and uncoil_registers. Every CPU has UNCOIL_PC, UNCOIL_SP and UNCOIL_FP. */
#if defined(__x86_64__) && !defined(__ILP32__)
#include "x86_64.h"
#elif defined(__AARCH64EL__) && !defined(__ILP32__)
#include "aarch64.h"
#else
#error "uncoil does not support this CPU"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Stores the return addresses of the calling thread, innermost first, as glibc's backtrace() does,
   and returns how many: at most `capacity`, and fewer if the walk cannot go on. Uses unwind tables
   alone, so it ends at code that has none. */
int uncoil_backtrace(void **addresses, int capacity);

/* The same, from the ucontext_t that an SA_SIGINFO handler gets. The first address is the
   interrupted instruction. Where there is no table it guesses, as the cursor does. Returns 0 if
   `ucontext` is null. */
int uncoil_backtrace_from(const void *ucontext, void **addresses, int capacity);

/* The result of a target's find_fde. An FDE is one function's entry in an unwind table, and a CIE
   is a header that FDEs share. The cursor zeroes this first. */
typedef struct uncoil_fde_location {
  const void *section; /* A copy of bytes that hold the FDE and its CIE; all of a .debug_frame. */
  size_t section_size;
  size_t fde_offset;        /* From `section` to the FDE's length field. */
  uint64_t section_address; /* Where the target has `section`, for pc-relative pointers. */
  uint64_t load_bias;       /* Added to absolute code addresses, for tables read from a file. */
  bool is_debug_frame;
} uncoil_fde_location;

/* A stack that is not the caller's own: a saved sample, another process or a core file. */
typedef struct uncoil_target {
  size_t size; /* sizeof(uncoil_target) */
  void *data;  /* Passed to each function. */
  /* Copies `size` bytes from the target's `address`, or returns false. */
  bool (*read)(void *data, uint64_t address, void *out, size_t size);
  /* Finds the FDE that covers `address`. Returns UNCOIL_OK, UNCOIL_NO_TABLE, or any other status to
     end the walk with. The bytes must last until its next call. Null means this process's code. */
  uncoil_status (*find_fde)(void *data, uint64_t address, uncoil_fde_location *out);
  /* Steps through generated code for which find_fde returned UNCOIL_PROVIDER_FAILED. It turns the
     frame's registers into its caller's, and reads the stack through `walked`, the cursor's target.
     If it is null, the walk ends there. It is also offered code that has no table, before the cursor
     guesses, and declines that by returning UNCOIL_PROVIDER_FAILED. */
  uncoil_status (*step_provider)(void *data, const struct uncoil_target *walked,
                                 uncoil_registers *registers);
} uncoil_target;

/* How a frame was found from its callee. The last three are guesses, for a callee with no table. */
typedef enum uncoil_found_by {
  UNCOIL_FOUND_AT_START = 0,          /* It is the first. */
  UNCOIL_FOUND_BY_TABLE = 1,          /* By the callee's unwind table. */
  UNCOIL_FOUND_BY_SIGNAL_CONTEXT = 2, /* In what the kernel saved for a signal. */
  UNCOIL_FOUND_BY_PROVIDER = 3,       /* By a JIT's own routine: see jit.h. */
  UNCOIL_FOUND_BY_FRAME_POINTER = 4,  /* Only PC, SP and FP are known. */
  /* The callee was interrupted while it had no frame: in a linker's stub, in clone, around its
     prologue, or after a call through a bad pointer. */
  UNCOIL_FOUND_BY_STACK_TOP = 5,
  UNCOIL_FOUND_BY_CODE = 6 /* The callee is in musl, and its instructions were read. */
} uncoil_found_by;

/* A position in a stack. It owns nothing, and may be copied. */
typedef struct uncoil_cursor {
  uint64_t opaque[UNCOIL_CURSOR_WORDS];
} uncoil_cursor;

/* Puts the cursor on the function that calls this, and is good until that function returns.
   Fails with UNCOIL_INVALID_ARGUMENT on a null pointer, as do the next two. */
uncoil_status uncoil_cursor_init(uncoil_cursor *cursor);

/* Puts the cursor on the instruction that a signal interrupted. */
uncoil_status uncoil_cursor_init_signal(uncoil_cursor *cursor, const void *ucontext);

/* Puts the cursor on `registers`, in which PC and SP must be known, and reads all memory through
   `target`, which must outlive the cursor. As signal-safe as the target's functions are. */
uncoil_status uncoil_cursor_init_target(uncoil_cursor *cursor, const uncoil_registers *registers,
                                        const uncoil_target *target);

/* Moves to the caller. Otherwise stays, and returns why the walk ends here. */
uncoil_status uncoil_cursor_step(uncoil_cursor *cursor);

/* The frame's return address or interrupted instruction, and its stack pointer. These cannot fail. */
uint64_t uncoil_cursor_address(const uncoil_cursor *cursor);
uint64_t uncoil_cursor_sp(const uncoil_cursor *cursor);

/* The canonical frame address: the caller's stack pointer at its call to this frame, or 0. */
uint64_t uncoil_cursor_cfa(const uncoil_cursor *cursor);

/* The registers as this frame has them, in storage that the next step changes. Cannot fail. */
const uncoil_registers *uncoil_cursor_registers(const uncoil_cursor *cursor);

/* How this frame was found. Cannot fail. */
uncoil_found_by uncoil_cursor_found_by(const uncoil_cursor *cursor);

#ifdef __cplusplus
}
#endif
#endif
