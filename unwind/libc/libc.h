/* The seam for C libraries. A port is a folder that defines these, the two functions of
   start_up_list.h, those of registry/libc_support.h, and the three of modules/module.h that find a
   module by address. These are safe in a signal handler. */
#pragma once

#include "unwind/core/base/compiler.h"

/* The environment, or null in a program's first moments. */
char **environment(void);

/* Whether the file at `address` is known to have come with the program, and not by dlopen. */
bool was_loaded_with_program(uint64_t address);

/* Whether code that has no table may be libc's, because that is built without them. */
bool may_be_libc_without_tables(uint64_t address);

/* The top of the stack that libc made for this thread, if `address` is known to be on it; or 0. */
uint64_t thread_stack_top(uint64_t address);

/* Whether libc is cancelling this thread with that exception. */
bool is_thread_cancellation(const void *exception);
