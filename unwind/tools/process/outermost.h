/* The code in which a stack begins, where no table says so. It is known by its instructions or by
   being the entry point, so a stripped file makes no difference. Addresses are the process's. */
#pragma once

#include "unwind/tools/process/process.h"

/* Whether this is the first instruction of what makecontext gives a fiber's function to return to.
   That return address follows no call. */
bool is_fiber_start(uncoil_process *process, uint64_t address);

/* What lies above such a function is left over from earlier use of the stack. */
bool begins_go_stack(const struct go_function *function);

/* Whether the frame with this lookup address has no caller. `fde` is the module's that covers the
   address, or null. */
bool is_outermost(uncoil_process *process, const struct module_entry *module, const struct fde *fde,
                  uint64_t address);
