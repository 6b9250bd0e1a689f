/* Turns a table that a program registers into ranges of the registry. Needs the registry's lock. */
#pragma once

#include "compat/libgcc/registration.h"
#include "compat/libgcc/table_handles.h"

/* Lists the ranges in a new handle. Gives UNCOIL_BAD_TABLE if a record had to be passed over, or
   UNCOIL_NO_MEMORY. */
uncoil_status table_add_ranges(const struct registration *registration, struct handle *handle,
                               bool *begins_at_fde);

/* Removes a list of ranges. */
void table_remove_ranges(struct code_range *ranges);
