/* The opened tables of a few libraries that can be unloaded, by their build-id stamps. A stamp
   names one file at one address, so an entry never goes wrong; it only stops being asked for. */
#pragma once

#include "unwind/core/modules/module_tables.h"

bool recent_tables_find(uint64_t stamp, struct module_tables *tables);
void recent_tables_add(uint64_t stamp, const struct module_tables *tables);
