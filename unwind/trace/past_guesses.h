/* The guesses that array backtraces have checked and taken. Checking one reads code, behind probes,
   and a profiler of a program with no tables makes the same few over and over. They count only for
   a frame that is known to have no table still. */
#pragma once

#include "unwind/core/base/compiler.h"

/* The frame pointer of a frame at the return address `pc` led to `caller_pc`. If that is 0, such a
   frame starts its stack. */
void past_guesses_add(uint64_t pc, uint64_t caller_pc);
bool past_guesses_have(uint64_t pc, uint64_t caller_pc);
