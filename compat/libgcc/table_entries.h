/* Turns a table that a program registers into entries of the registry. Needs the registry's lock. */
#pragma once

#include "compat/libgcc/table_handles.h"

/* Each puts its entries on the handle's list. The status is UNCOIL_BAD_TABLE if a record had to be
   passed over, or UNCOIL_NO_MEMORY. */

/* A section: everything from `table` to a zero length. */
uncoil_status table_add_section(struct handle *handle, uint64_t table, struct table_bases bases);

/* The same for the handle's own pointer, unless that is an FDE. Some JITs register each FDE of a
   section in turn, so an FDE then belongs to the nearest registration at or before it that also
   began at an FDE. */
uncoil_status table_add_section_or_fdes(struct handle *handle);

/* A module's own section, which is not read until it is needed. `segment` holds it. */
uncoil_status table_add_unread(struct handle *handle, const struct dwarf_section *segment,
                               uint64_t code_start, uint64_t code_end);

/* Removes a list of entries. */
void table_remove(struct code_range *entries);
