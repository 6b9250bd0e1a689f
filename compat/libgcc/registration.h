/* Tables of FDEs that a program hands over at run time, and takes back by the same pointer. */
#pragma once

#include "unwind/core/registry/registry.h"

enum table_form {
  FORM_TABLE,   /* Records up to a zero length. */
  FORM_LIST,    /* A null-terminated array of those. */
  FORM_ONE_FDE, /* Whatever follows it is not read. */
};

struct registration {
  const void *pointer;
  enum table_form form;
  void *object; /* Null, or the caller's storage, which is only handed back. */
  struct table_bases bases;
  uint64_t told; /* Names the libgcc_s that has it too, or is 0. */
};

static inline bool has_bases(struct table_bases bases) {
  return (bases.text | bases.data) != 0;
}

static inline bool registration_is_plain(const struct registration *registration) {
  return registration->form == FORM_TABLE && !has_bases(registration->bases);
}

/* Registers the FDEs that are well formed. Returns whether the pointer itself is one. */
bool registration_add(const struct registration *registration);

/* Removes the newest with that pointer, and fills in its `object` and `told`. False if there is none. */
bool registration_remove(struct registration *registration);

/* Looks among the FDEs that removals have left to earlier registrations. True if one covers `address`. */
bool registration_find_unread(uint64_t address);

/* Gives each FDE with its code and the pointer that it was registered by. `visit` is called with the
   registry's lock held, so it must not register anything. */
typedef void fde_visitor(uint64_t start, uint64_t end, uint64_t fde, uint64_t table);
void registration_visit_fdes(fde_visitor *visit);
