/* Which functions GDB is shown, and in which objects. Needs the registry's lock. */
#pragma once

#include "unwind/jit/gdb_image.h"

bool gdb_is_enabled(void);

/* Takes the function over. It waits for its batch, or longer if memory is short. */
void gdb_add(struct gdb_function *function);

/* Frees it. GDB has forgotten it, and taken its breakpoints out of the code, on return. */
void gdb_remove(struct gdb_function *function);
