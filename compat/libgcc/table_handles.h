/* What each pointer given to __register_frame stands for. Used with the registry's lock held. */
#pragma once

#include "unwind/core/registry/registry.h"

struct handle {
  const void *pointer;
  void *object;               /* The caller's storage, which deregistering hands back. */
  struct code_range *entries; /* A list, which may be empty. */
  struct handle *next[2];     /* Resizing links by the one that is not in use. */
};

/* Null if out of memory. The same pointer may be added many times. */
struct handle *handles_add(const void *pointer, void *object);

/* A handle for `pointer`, or null. */
struct handle *handles_find(const void *pointer);

/* The next for the same pointer, or null. A new handle comes before the others. */
struct handle *handles_next(const struct handle *handle);

void handles_remove(struct handle *handle);
