/* The seam for C libraries. A port is a folder that defines these, the two functions of
   start_up_list.h, and the three of modules/module.h that find a module by address. */
#pragma once

#include "unwind/arch/cpu.h"

/* ---- These are safe in a signal handler. */

/* The environment, or null in a program's first moments. */
char **environment(void);

/* Whether the file at `address` is known to have come with the program, and not by dlopen. */
bool was_loaded_with_program(uint64_t address);

/* For a libc that is built without tables: as guess_caller, if the frame is in its code. */
struct memory;
struct caller;
uncoil_status guess_in_libc(const uncoil_registers *frame, const struct memory *stack,
                            struct caller *caller);

/* The top of the stack that libc made for this thread, if `address` is known to be on it; or 0. */
uint64_t thread_stack_top(uint64_t address);

/* Whether libc is cancelling this thread with that exception. */
bool is_thread_cancellation(const void *exception);

/* ---- For the registry's writers */

/* The library that libc opens to cancel threads with, or null. */
extern HIDDEN const char *const libc_unwinder_name;

/* The id of this thread's CPU clock, which is even. It makes no system call. */
uint32_t libc_thread_clock(void);

/* A number that a forked child does not share with its parent. Where the library can tell, it is 0
   in a process that was not forked. It may make a system call. */
uint32_t libc_process_number(void);

/* Has `release` called if dlclose unloads this copy of uncoil, but not at exit, when other threads
   may still be unwinding. Called at most once, with no lock held. */
void libc_call_at_unloading(void (*release)(void));
