/* The seam for C libraries. A port is a folder that defines these, and the three functions of
   modules/module.h that find a module by address. All are safe in a signal handler. */
#pragma once

#include "unwind/core/base/compiler.h"

/* The environment, or null in a program's first moments. */
char **environment(void);

/* The first definition of `name` in the files that were loaded with the program, as the loader
   would bind it, or 0. */
uint64_t start_up_definition(const char *name);

/* The top of the stack that libc made for this thread, if `address` is known to be on it; or 0. */
uint64_t thread_stack_top(uint64_t address);

/* Whether libc is cancelling this thread with that exception. */
bool is_thread_cancellation(const void *exception);
