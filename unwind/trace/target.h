/* One step over memory, and perhaps tables, that the caller supplies. */
#pragma once

#include "unwind/core/step/caller.h"

/* By table or provider, by a known stub, or by a guess, in that order. */
uncoil_status target_caller(const uncoil_target *target, const uncoil_registers *frame,
                            struct caller *caller);

/* Whether a return address points at nothing at all. */
bool target_address_is_junk(const uncoil_target *target, const uncoil_registers *frame);
