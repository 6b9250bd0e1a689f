/* elfutils' libdw, which is opened when first needed: call libdw.dwarf_begin for dwarf_begin.
   Its <dwarf.h> has some of the names of unwind/core/dwarf, so no file can include both. */
#pragma once

#include <elfutils/libdw.h>

#include "unwind/tools/elf/arena.h"
#include "unwind/tools/elf/span.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(X)                                                                         \
  X(dwarf_attr) X(dwarf_begin) X(dwarf_begin_elf) X(dwarf_child) X(dwarf_cu_info) X(dwarf_end)     \
  X(dwarf_errmsg) X(dwarf_filesrc) X(dwarf_formref_die) X(dwarf_formstring) X(dwarf_formudata)     \
  X(dwarf_get_units) X(dwarf_getelf) X(dwarf_getscopes_die) X(dwarf_getsrcfiles)                   \
  X(dwarf_getsrclines) X(dwarf_lineaddr) X(dwarf_linebeginstatement) X(dwarf_linecol)              \
  X(dwarf_lineendsequence) X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_lowpc) X(dwarf_onesrcline)     \
  X(dwarf_ranges) X(dwarf_setalt) X(dwarf_siblingof) X(dwarf_tag) X(elf_cntl) X(elf_end)           \
  X(elf_getdata) X(elf_getscn) X(elf_memory) X(elf_rawdata)
/* clang-format on */

#define LIBDW_MEMBER(name) __typeof__(name) *(name);
/* libdw_load fills it in. */
extern struct libdw_functions { LIBDW_FUNCTIONS(LIBDW_MEMBER) } libdw;

/* Keeps no descriptor. Null on failure. */
Dwarf *libdw_open(const char *path);

struct named_bytes {
  const char *name;
  struct span bytes;
};

/* Reads sections that are in no one file. They and the arena must outlive the result. */
Dwarf *libdw_open_sections(const struct named_bytes *sections, size_t count, struct arena *arena);
void libdw_close_sections(Dwarf *dwarf);
