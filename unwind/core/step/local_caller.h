/* The uncached route for code in this process: look the address up, and decode what describes it. */
#pragma once

#include "unwind/core/site/lookup.h"
#include "unwind/core/step/caller.h"

/* lookup_with for a frame, whose address may also be a trampoline's or known to an interposer. */
uncoil_status local_lookup(const uncoil_registers *frame, struct open_module *open,
                           struct lookup *lookup);

/* Steps without the cache. `memory` is the stack's: this process's, or a sample of it. `saved_at` is
   as for caller_with_slots. */
uncoil_status local_caller_with_slots(const uncoil_registers *frame, struct open_module *open,
                                      const struct memory *memory, struct caller *caller,
                                      uint64_t *saved_at);

static inline uncoil_status local_caller(const uncoil_registers *frame, const struct memory *memory,
                                         struct caller *caller) {
  return local_caller_with_slots(frame, &(struct open_module){0}, memory, caller, NULL);
}

/* For a frame where local_lookup finds no table: UNCOIL_OK if it is in a stub that can be stepped
   out of, or else UNCOIL_NO_TABLE, or UNCOIL_BAD_ADDRESS if it is no frame at all. */
uncoil_status local_check_tableless(const uncoil_registers *frame, const struct memory *memory);

/* Whether a return address that no table covers points at anything at all. */
bool local_address_is_mapped(uint64_t address);

bool local_is_signal_trampoline(uint64_t address);
