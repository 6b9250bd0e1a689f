/* Code that has no table but is known by its instructions: the signal trampoline, the PLT stubs of
   linkers that describe none, and the middle of glibc's clone. Decoding them is exact, so throws
   rely on it too. */
#pragma once

#include "unwind/core/step/signal_frame.h"

/* UNCOIL_NO_TABLE if the frame is in none of them. */
uncoil_status caller_of_stub(const uncoil_registers *frame, const struct memory *whole,
                             struct caller *caller);
