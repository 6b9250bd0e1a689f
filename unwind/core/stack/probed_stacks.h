/* What backtraces have proved readable of fibers' stacks and signal stacks, by the page that they
   began on. It is believed only of a page that the thread is known to be running on, or that is part
   of its own stack: never of one that a walk was merely led to. */
#pragma once

#include "unwind/core/base/compiler.h"

/* How far up from `address` all was readable, or 0. */
uint64_t probed_stacks_recall(uint64_t address);
void probed_stacks_remember(uint64_t address, uint64_t limit);
