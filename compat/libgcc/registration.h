/* Tables of FDEs that a program hands over at run time, and takes back by the same pointer. */
#pragma once

#include "unwind/core/registry/registry.h"

struct registration {
  const void *pointer;
  bool is_list; /* `pointer` is a null-terminated array of tables. */
  void *object; /* Null, or the caller's storage, which is only handed back. */
  struct table_bases bases;
};

/* Registers the FDEs that are well formed. */
void registration_add(const struct registration *registration);

/* Returns the registration's object; null if there was no such registration. */
void *registration_remove(const void *pointer);
