/* What each pointer given to __register_frame stands for. Used with the registry's lock held. */
#pragma once

#include "unwind/core/registry/registry.h"

struct handle {
  const void *pointer;
  void *object;             /* The caller's storage, which deregistering hands back. */
  struct code_entry *first; /* Null if the table had nothing to index. */
  struct handle *next;
};

/* Null if out of memory. The same pointer may be added many times. */
struct handle *handles_add(const void *pointer);

/* Removes one handle for `pointer` and copies it out. False if there is none. */
bool handles_take(const void *pointer, struct handle *taken);
