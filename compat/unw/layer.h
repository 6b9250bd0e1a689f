/* What the two libunwind layers share. Both reach the runtime through the table of services.h. */
#pragma once

#include "unwind/core/dwarf/frame.h"
#include "unwind/trace/services.h"

struct code_name {
  uint64_t start, end; /* `end` is 0 if it is not known. */
  bool is_cut_short;
};

/* Copies the name of the generated function or the symbol that covers `address`, cut to fit. */
bool find_code_name(uint64_t address, char *name, size_t capacity, struct code_name *found);

/* The module's path, as snprintf would store and count it, and the place of `address` in that file.
   0 if no file is loaded there. */
size_t find_code_file(uint64_t address, char *path, size_t capacity, uint64_t *offset);

/* The CPU's folder has this. It goes on running with the frame's registers, and returns only if a
   shadow stack forbids that. `signal` is null, or the last context made by the kernel that the walk
   has passed, whose signal mask and other state are then put back too. */
void resume_frame(const uncoil_registers *frame, const ucontext_t *signal);
