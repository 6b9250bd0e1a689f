/* The guesses that array backtraces have checked and taken. Checking one reads code, behind probes,
   and a profiler of a program with no tables makes the same few over and over.

   An entry only vouches for a guess. It counts while no table or provider covers the frame, which is
   looked up each time, so it needs no stamp. */
#pragma once

#include "unwind/core/base/compiler.h"

/* The frame pointer of a frame at the return address `ip` led to `caller_ip`. If that is 0, such a
   frame starts its stack. */
void past_guesses_add(uint64_t ip, uint64_t caller_ip);
bool past_guesses_have(uint64_t ip, uint64_t caller_ip);

void past_guesses_forget(void);
