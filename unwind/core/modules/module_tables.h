/* A module's unwind tables, opened for searching. */
#pragma once

#include "unwind/core/dwarf/search.h"
#include "unwind/core/modules/module.h"

struct module_tables {
  struct module module;
  struct dwarf_section frames; /* The segment that holds .eh_frame. */
  const uint8_t *first_record;
  struct fde_table table;
  uncoil_status status; /* UNCOIL_OK, or what every search gives. */
  bool is_permanent;
};

/* The tables of the module at `address`, or null. Those of a permanent module are opened once and
   kept; any other's are opened into `scratch`. */
const struct module_tables *tables_open(uint64_t address, struct module_tables *scratch);

uncoil_status tables_search(const struct module_tables *tables, uint64_t address, struct fde *fde);
