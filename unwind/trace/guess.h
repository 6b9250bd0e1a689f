/* A way past code that has no table. Backtraces may guess; exceptions never do. */
#pragma once

#include "unwind/core/step/caller.h"

/* UNCOIL_OK, UNCOIL_END_OF_STACK at the start of a fiber or goroutine, or UNCOIL_NO_TABLE if
   nothing plausible is found. `code` and `stack` read those. */
uncoil_status guess_caller(const uncoil_registers *frame, const struct memory *code,
                           const struct memory *stack, struct caller *caller);
