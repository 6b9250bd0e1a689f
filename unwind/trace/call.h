/* The instruction before a return address: the evidence for a guess. */
#pragma once

#include "unwind/core/step/caller.h"

enum precursor {
  PRECURSOR_OTHER,
  PRECURSOR_BREAK, /* A jump, return, trap or padding: the address may begin a piece of code. */
  PRECURSOR_CALL
};

/* What the bytes before `address` can be read as. */
enum precursor precursor_of(const struct memory *code, uint64_t address);

/* Whether they can be read as a call that goes to the frame's address, given its registers. */
bool call_led_to_frame(const struct memory *code, uint64_t address, const uncoil_registers *frame);
