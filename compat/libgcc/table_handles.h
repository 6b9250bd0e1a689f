/* What each pointer given to __register_frame stands for: a list of the registry's ranges.
   Used with the registry's lock held. */
#pragma once

#include "compat/libgcc/registration.h"

struct handle {
  const void *pointer;
  void *object;              /* The caller's storage, which deregistering hands back. */
  struct code_range *ranges; /* A list, which may be empty. */
  struct handle *older;      /* An earlier registration of the same pointer, or null. */
  struct handle *next[2];    /* Resizing links by the one that is not in use. */
};

/* Null if out of memory. */
struct handle *handles_add(const struct registration *registration);

/* Whether it is of FORM_TABLE, with no bases. */
bool handle_is_plain(const struct handle *handle);

/* The newest handle for `pointer`, or null. */
struct handle *handles_find(const void *pointer);

/* No handle has a higher pointer. */
uint64_t handles_highest(void);

/* Removes that one, fills in the registration, and returns a copy: all zeros if there is none. */
struct handle handles_take(struct registration *registration);

/* Goes through the newest handle of each pointer, from null to null. */
struct handle *handles_after(const struct handle *last);

/* From table_ranges.c: lists a table's ranges in its new handle. Gives UNCOIL_BAD_TABLE if a record had
   to be passed over, or UNCOIL_NO_MEMORY. */
uncoil_status table_add_ranges(const struct registration *registration, struct handle *handle,
                               bool *begins_at_fde);

/* If the handle's table begins at an FDE and has one for `address`, adds all whose code has no range. */
void table_add_unread(struct handle *handle, uint64_t address);

/* Whether one registration has ever ended where another begins. */
extern HIDDEN bool tables_have_met;

/* Removes a list of ranges. */
void table_remove_ranges(struct code_range *ranges);
