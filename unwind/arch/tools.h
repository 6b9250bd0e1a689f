/* The seam for CPUs, last part: what the readers of files and processes need. They read only those
   of the CPU that they are built for. A port's tools/ folder defines all of this, and these constants:

   MACHINE_NAME        A string, for messages.
   RELOCATION_RELATIVE, RELOCATION_JUMP_SLOT, RELOCATION_GLOBAL_DATA

   Any function may answer "no" throughout. Only the feature that its comment names is then lost. */
#pragma once

#include "unwind/core/base/memory.h"
#include "unwind/include/uncoil/inspect.h"

/* ---- Files */

/* A relocation in the unwind tables of a JIT's object file. */
struct data_relocation {
  uint8_t size; /* 4 or 8, or 0 for any other type. */
  bool is_pc_relative;
};
struct data_relocation data_relocation_of(uint32_t type);

/* The PLT stub that `code` begins with, for naming it. The code is at `address` in its file. */
struct plt_stub {
  size_t size;   /* How far the next one is. Never 0. */
  uint64_t slot; /* The word that it jumps through, or 0 if this is no stub. */
};
struct plt_stub plt_stub_at(const uint8_t *code, size_t size, uint64_t address);

/* ---- Code */

/* Whether the byte at `address` may belong to a debugger's breakpoint, so that a file without a
   build id still matches the code in memory. */
bool is_breakpoint_byte(uint8_t byte, uint64_t address);

/* Whether the byte is padding between functions. A JavaScript engine may have a frame return to the
   function that follows it. */
bool code_is_padding(const struct memory *code, uint64_t address);

/* Whether `address` is the last byte of a direct call. If not, it may be the one before a fiber's
   first return address. */
bool code_ends_call(const struct memory *code, uint64_t address);

/* Whether `address` is in the loader's code at `entry`, which has no table, and begins a stack. */
bool code_starts_loader(const struct memory *code, uint64_t entry, uint64_t address);

/* ---- Go's frames. Each of these writes a CIE and an FDE for one address into `records`. */

enum { GO_RECORDS_BYTES = 64 };

/* For a Go function, by what Go's table says of it at that address. */
bool go_frame_fde(uint64_t frame_size, bool switches_stack, uint64_t address, uint8_t *records,
                  uncoil_fde_location *location);

/* For the call in the assembly that starts Go on a thread of the C library's. */
bool go_crosscall_fde(const struct memory *code, uint64_t address, uint8_t *records,
                      uncoil_fde_location *location);

/* ---- Threads */

/* The kernel's register sets of a thread that is stopped, or in a core. `type` is NT_PRSTATUS or
   another note's number. False unless the set has that very size. */
struct register_sets {
  bool (*read)(const void *data, uint32_t type, void *out, size_t size);
  const void *data;
};

/* Sets the thread's `registers.value` and `thread_pointer`. */
bool read_thread_registers(const struct register_sets *sets, uncoil_thread *thread);

/* For restarting a system call that our stop made fail. The older form of a call, which only some
   CPUs have, is given as the newer. */
struct failed_call {
  uint64_t number, arguments[6];
};
bool read_call_failed_by_stop(const struct register_sets *sets, struct failed_call *call);
void restart_failed_call(int thread_id);

#if defined(__x86_64__)
#include "unwind/arch/x86_64/tools/machine.h"
#elif defined(__aarch64__)
#include "unwind/arch/aarch64/tools/machine.h"
#endif
