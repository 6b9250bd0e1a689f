/* What the registry needs of the C library. Each folder of unwind/libc/ defines these. */
#pragma once

#include "unwind/core/base/compiler.h"

/* The id of this thread's CPU clock, which is even. It makes no system call. */
uint32_t libc_thread_clock(void);

/* A number that a forked child does not share with its parent. Where the library can tell, it is 0
   in a process that was not forked. It may make a system call. */
uint32_t libc_process_number(void);

/* Has `release` called if dlclose unloads this copy of uncoil, but not at exit, when other threads
   may still be unwinding. Called at most once, with no lock held. */
void libc_call_at_unloading(void (*release)(void));
