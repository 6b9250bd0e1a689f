/* Searches a module's unwind tables. */
#pragma once

#include "unwind/core/dwarf/search.h"
#include "unwind/core/modules/module.h"

/* A module, with its search table found. A walk keeps the last, since its frames mostly share one. */
struct open_module {
  uint64_t code_size, code_start; /* The readable code that it serves for; size 0 for none. */
  struct module module;
  struct fde_table table; /* Its `pairs` are null if it has none that can be searched. */
  bool may_change; /* Its tables lie where the program may write, so nothing of them is cached. */
  const uint8_t *frames, *frames_end; /* The segment that holds the FDEs. */
};

/* Finds the module at `address`, unless `open` is that one already, and then its FDE. UNCOIL_OK,
   UNCOIL_NO_TABLE or UNCOIL_BAD_TABLE. */
uncoil_status module_find_fde(struct open_module *open, uint64_t address, struct fde *fde);

/* For a table that start-up code registers. If it is that of a program that has no search table, maps
   the room for one now, so that the first throw need not ask the kernel. */
void module_reserve_table(const void *first_record);

/* Whether a lookup in some module already finds the FDEs of a table that is being registered, as far
   as its first FDE shows. If `may_be_startup` and it is a static program's, it is remembered for
   headerless_find_frames, and so they will be found. */
bool headerless_table_is_searched(const void *table, bool may_be_startup);

/* The address of the first record of the program's .eh_frame, or 0. Where there is none it reads a
   few dozen pages, however large the program, and only the first time. */
uint64_t headerless_find_frames(const struct module *program);
