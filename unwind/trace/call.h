/* The call instruction before a return address: the evidence for a guess. */
#pragma once

#include "unwind/core/step/caller.h"

/* Whether the bytes before `address` can be read as a call. */
bool follows_call(const struct memory *code, uint64_t address);

/* Whether they can be read as a call that goes to the frame's address, given its registers. */
bool call_led_to_frame(const struct memory *code, uint64_t address, const uncoil_registers *frame);
