/* Tables of FDEs that a program hands over at run time.

   Some JITs register a whole section, and others each of its FDEs in turn. Both are read as a
   sequence that ends at a zero length. An FDE is indexed once, and belongs to the nearest
   registration at or before it: registering one that is indexed already only splits a run in two.
   Registrations that begin at a CIE share only with each other, as do those that begin at an FDE. */
#pragma once

#include "unwind/core/registry/registry.h"

struct registration {
  const void *pointer;
  bool is_list; /* `pointer` is a null-terminated array of tables. */
  void *object; /* Null, or the caller's storage of at least six words. */
  struct table_bases bases;
};

/* Indexes what is well formed, up to the first record that is not. */
void registration_add(const struct registration *registration);

/* Returns the registration's object; null if there was no such registration. */
void *registration_remove(const void *pointer);
