/* The slow path for code in this process: look the address up, and decode what describes it. */
#pragma once

#include "unwind/core/cache/row.h"
#include "unwind/core/cache/stamp.h"
#include "unwind/core/step/caller.h"

/* Makes the frame's row, and caches it if it may. `memo` is the walk's, and `row` is as
   row_cache_find left it. */
uncoil_status local_row(const uncoil_registers *frame, struct stamp_memo *memo, struct row *row);

/* Steps without the cache. `memory` is the stack's: this process's, or a sample of it. */
uncoil_status local_caller(const uncoil_registers *frame, const struct memory *memory,
                           struct caller *caller);

/* Whether a return address that no table covers points at anything at all. */
bool local_address_is_mapped(uint64_t address);
