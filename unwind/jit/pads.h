/* Landing pads: their table, and the personality that reads it. The table is an LSDA in GCC's
   format, so that the C and C++ personalities can read it too. */
#pragma once

#include "unwind/jit/builder.h"

/* Writes the table of a function of `size` bytes, whose JIT chose `personality` or else 0. It is the
   builder's last change to `pads`. */
void put_pad_table(struct writer *out, struct pad_description *pads, size_t size,
                   uint64_t personality);

/* The personality that goes in the function's CIE, or 0 for none. */
uint64_t personality_for(const struct pad_description *pads, uint64_t chosen);
