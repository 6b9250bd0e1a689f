/* What walks from signal stacks have proved readable. A profiler begins thousands there each second,
   and each would otherwise probe its way to the kernel's context, and then the interrupted stack.

   A page's entry is believed only while the thread is running on that page, or while the page lies
   within the bounds of the thread's own stack. It never vouches for a page that a walk is led to. */
#pragma once

#include "unwind/core/base/compiler.h"

/* How far up from `address` all was readable, or 0. */
uint64_t signal_stacks_recall(uint64_t address);

void signal_stacks_remember(uint64_t address, uint64_t limit);

/* For a context that a walk has just read, as far as `end`. If it says that we are running on a
   signal stack, remembers the way from here to it. */
void signal_stacks_note(uint64_t ucontext, uint64_t end);
