/* Code that has no table, but whose instructions prove where its caller is: the signal trampoline,
   the middle of glibc's clone, and stubs that only jump. Throws rely on that too. */
#pragma once

#include "unwind/core/step/jumps.h"
#include "unwind/core/step/signal_frame.h"

/* UNCOIL_NO_TABLE if the frame is in none of them. */
uncoil_status caller_of_stub(const uncoil_registers *frame, const struct program_code *code,
                             const struct memory *stack, struct caller *caller);
