/* GDB's JIT interface (its manual, "JIT Compilation Interface"). Needs the registry's lock. */
#pragma once

#include "unwind/jit/writer.h"

/* An image, on the list that GDB reads. */
struct gdb_listing {
  struct gdb_listing *next, *previous;
  const void *image;
  uint64_t image_size;
};

/* Empties our list without following it, and without telling GDB. */
void gdb_abandon_listings(void);

/* Shows GDB a copy of the image. Null if out of memory, now or while the image was written. */
struct gdb_listing *gdb_register(const struct writer *image);

/* Frees the listing too. */
void gdb_unregister(struct gdb_listing *listing);

/* After gdb_unregister: makes GDB take its breakpoints out of the code that it has forgotten. It
   does so only when an image arrives, and would then put old bytes back into whatever is there. */
void gdb_review_breakpoints(void);
