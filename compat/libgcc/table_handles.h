/* What each pointer given to __register_frame stands for. Used with the registry's lock held. */
#pragma once

#include "unwind/core/registry/registry.h"

struct handle {
  const void *pointer;
  void *object;              /* The caller's storage, which deregistering hands back. */
  struct code_range *ranges; /* A list, which may be empty. */
  struct handle *older;      /* An earlier registration of the same pointer, or null. */
  struct handle *next[2];    /* Resizing links by the one that is not in use. */
};

/* Null if out of memory. */
struct handle *handles_add(const void *pointer, void *object);

/* The newest handle for `pointer`, or null. */
struct handle *handles_find(const void *pointer);

/* No handle has a higher pointer. */
uint64_t handles_highest(void);

/* Removes that one, and returns a copy: all zeros if there is none. */
struct handle handles_take(const void *pointer);

/* Goes through the newest handle of each pointer, from null to null. */
const struct handle *handles_after(const struct handle *handle);
