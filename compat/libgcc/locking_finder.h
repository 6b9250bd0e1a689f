/* Once code has been registered with it, the real libgcc_s takes a lock in _Unwind_Find_FDE. Programs
   that use libunwind.so.8 walk in signal handlers, where asking it could deadlock. */
#pragma once

#include "unwind/core/base/compiler.h"

/* From now on, no libgcc_s is asked about code that we have no table for. */
void locking_finder_shun(void);

/* `finder` is the address of the _Unwind_Find_FDE that the loader has bound. */
bool locking_finder_is_shunned(uint64_t finder);
