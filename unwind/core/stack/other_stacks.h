/* What walks have proved readable of fibers' stacks and signal stacks, by the page they began on.

   A page's entry is believed only while the thread is running on that page, or, from a signal stack,
   while the page lies within the thread's own stack. It never vouches for any other page that a walk
   is led to. */
#pragma once

#include "unwind/core/base/compiler.h"

/* How far up from `address` all was readable, or 0. */
uint64_t other_stacks_recall(uint64_t address);

void other_stacks_remember(uint64_t address, uint64_t limit);

/* For a context that a walk has just read, as far as `end`. If it says that we are running on a
   signal stack, remembers the way from here to it. */
void other_stacks_note_signal(uint64_t ucontext, uint64_t end);
