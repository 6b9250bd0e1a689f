/* A .dwp file, which packs the .dwo files of split DWARF (DWARF 5, section 7.3.5, and GNU's version
   2 for DWARF 4). libdw reads these only from 0.191, and only beside the file that it was given. So
   we find a unit's parts in the package's index, and give libdw those. */
#pragma once

#include "unwind/tools/elf/elf_file.h"
#include "unwind/tools/lines/libdw.h"

struct split_package;
struct packed_unit;

/* Null unless the file is a package with a unit of this id. `skeletons` is the program's file, or its
   debug file. */
struct split_package *package_open(const char *path, const struct elf *skeletons, uint64_t id);

/* The package may be null. */
void package_close(struct split_package *package);

/* Null if the package is null or lacks it. Otherwise `root` is set to the unit's first entry. */
struct packed_unit *package_open_unit(struct split_package *package, Dwarf_Die *skeleton,
                                      uint64_t id, Dwarf_Die *root);

/* dwarf_ranges, for an entry of `unit`, which is null if the entry is in no package. */
ptrdiff_t entry_ranges(const struct packed_unit *unit, Dwarf_Die *entry, ptrdiff_t at,
                       Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);
