/* GDB's JIT interface (its manual, "JIT Compilation Interface"). Needs the registry's lock. */
#pragma once

#include "unwind/jit/writer.h"

struct gdb_entry {
  struct gdb_entry *next, *previous;
  const void *image;
  uint64_t image_size;
};

struct gdb_descriptor {
  uint32_t version;
  uint32_t action;
  struct gdb_entry *subject, *first;
};

/* What GDB watches for one JIT: a list of images, and a function that it has a breakpoint on. */
struct gdb_interface {
  struct gdb_descriptor *descriptor;
  void (*announce)(void);
};

/* Another JIT's interface, if it is linked into the same file as ours. Only libuncoil.a defines
   this: in a shared library there is none, and the references would slow start-up. */
HIDDEN __attribute__((weak)) bool gdb_find_neighbour(struct gdb_interface *neighbour);

/* Sees to it that GDB watches our interface. False if out of memory. */
bool gdb_make_known(void);

/* Empties our list without following it, and without telling GDB. */
void gdb_abandon_entries(void);

/* Shows GDB a copy of the image. Null if out of memory, now or while the image was written. */
struct gdb_entry *gdb_register(const struct writer *image);

/* Frees the entry too. */
void gdb_unregister(struct gdb_entry *entry);

/* After gdb_unregister: makes GDB take its breakpoints out of the code that it has forgotten. It
   does so only when an image arrives, and would then put old bytes back into whatever is there. */
void gdb_review_breakpoints(void);
