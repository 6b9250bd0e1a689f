/* Within one compilation unit: an address's line, its function, and the calls inlined there
   (DWARF 5, sections 3.3.8 and 6.2). */
#pragma once

#include "unwind/include/uncoil/lines.h"
#include "unwind/tools/elf/ranges.h"
#include "unwind/tools/lines/split_package.h"

struct compilation_unit {
  Dwarf_Die root; /* Has the ranges and the line table. */
  /* The same, or with split DWARF the root in the .dwo or .dwp file. Zero if that is missing. */
  Dwarf_Die contents;
  struct packed_unit *packed; /* Null unless it is in a .dwp file. */
  bool is_indexed;
  struct ranges functions; /* Of Dwarf_Die. */
  struct ranges scopes;    /* Each function's enclosing entries, by the address of its own. */
};

/* Adds `item` for each of an entry's ranges that is code in `elf`: the linker leaves those of the
   functions that it discards near address 0. `packed` is the entry's unit, or null. */
void add_code_ranges(struct ranges *ranges, struct arena *arena, const struct elf *elf,
                     const struct packed_unit *packed, Dwarf_Die *entry, void *item);

/* Sets `contents`, from a .dwo file if the unit is only a skeleton. If there is none, returns false
   and gives the id of the missing unit. */
bool unit_find_contents(struct compilation_unit *unit, uint64_t *id);

/* Lists the functions of `contents`. */
void unit_index(struct compilation_unit *unit, const struct elf *elf, struct arena *arena);

const uncoil_source_place *unit_find_place(struct compilation_unit *unit, uint64_t address,
                                           bool wants_exact_lines, struct arena *answer);
