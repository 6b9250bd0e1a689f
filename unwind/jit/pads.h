/* Landing pads: their table, and the personality that reads it. The table is an LSDA in GCC's
   format, so that the C and C++ personalities can read it too. */
#pragma once

#include "unwind/jit/builder.h"

/* Writes the table of a function of `size` bytes. It is the builder's last use of `pads`. */
void put_pad_table(struct writer *out, struct pad_description *pads, size_t size);

uint64_t default_personality(void);
