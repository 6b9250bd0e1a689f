/* A module's own .eh_frame when no .eh_frame_hdr need say where it is: start files register it, and
   the program's can be searched for, as after `gcc -static`. */
#pragma once

#include "unwind/core/modules/module.h"

struct own_table {
  enum table_owner {
    OWN_TABLE_UNKNOWN,    /* Not a module's section, as far as can be told. */
    OWN_TABLE_SEARCHED,   /* A lookup in the module finds its FDEs already. */
    OWN_TABLE_UNSEARCHED, /* A module's section, which only its registration makes known. */
  } kind;
  /* For the last kind: the segment that holds it, and the range of the module's code. */
  struct dwarf_section segment;
  uint64_t code_start, code_end;
};

/* Says whose a table that is being registered is, from its first FDE alone. If `may_be_startup` and
   it is a static program's, it is remembered for headerless_find_frames. */
void headerless_classify_table(const void *table, bool may_be_startup, struct own_table *own);

/* The address of the first record of the program's .eh_frame, or 0. Where there is none it reads a
   few dozen pages, however large the program, and only the first time. */
uint64_t headerless_find_frames(const struct module *program);
