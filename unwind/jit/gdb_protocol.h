/* GDB's JIT interface (its manual, "JIT Compilation Interface"). Needs the registry's lock. */
#pragma once

#include "unwind/jit/gdb_image.h"

/* An image, on the list that GDB reads. */
struct gdb_listing {
  struct gdb_listing *next, *previous;
  const void *image;
  uint64_t image_size;
};

/* Empties our list without following it, and without telling GDB. */
void gdb_abandon_listings(void);

/* Shows GDB an image of a list of functions. Null if out of memory. */
struct gdb_listing *gdb_register(const struct gdb_function *functions);

/* Frees the listing too. */
void gdb_unregister(struct gdb_listing *listing);

/* After gdb_unregister: makes GDB take its breakpoints out of the code that it has forgotten. It
   does so only when an image arrives, and would then put old bytes back into whatever is there. */
void gdb_review_breakpoints(void);
