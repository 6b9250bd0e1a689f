/* Frames of Go functions, by Go's own table. */
#pragma once

#include "unwind/tools/process/process.h"

/* Describes the function's frame at one address as an FDE, which lasts until the next call.
   UNCOIL_OK, or UNCOIL_END_OF_STACK in a function that begins a stack. */
uncoil_status go_frame_fde(uncoil_process *process, const struct go_function *function,
                           uint64_t address, uncoil_fde_location *location);

/* The same for the assembly that starts Go on a thread of the C library's, and has no table. False
   if `address` is not its call. */
bool go_crosscall_fde(uncoil_process *process, uint64_t address, uncoil_fde_location *location);
