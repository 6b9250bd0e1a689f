/* Searches a module's unwind tables. */
#pragma once

#include "unwind/core/dwarf/search.h"
#include "unwind/core/modules/module.h"

/* UNCOIL_OK, UNCOIL_NO_TABLE or UNCOIL_BAD_TABLE. */
uncoil_status module_find_fde(const struct module *module, uint64_t address, struct fde *fde);

/* For a table that start-up code registers. If it is that of a program that has no
   search table, maps the room for one now, so that the first throw need not ask the kernel. */
void module_reserve_table(const void *first_record);
