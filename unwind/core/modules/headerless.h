/* A module's own .eh_frame when no .eh_frame_hdr need say where it is: start files register it, and
   the program's can be searched for, as after `gcc -static`. */
#pragma once

#include "unwind/core/modules/module.h"

/* Whether a lookup in some module already finds the FDEs of a table that is being registered, as far
   as its first FDE shows. If `may_be_startup` and it is a static program's, it is remembered for
   headerless_find_frames, and so they will be found. */
bool headerless_table_is_searched(const void *table, bool may_be_startup);

/* The address of the first record of the program's .eh_frame, or 0. Where there is none it reads a
   few dozen pages, however large the program, and only the first time. */
uint64_t headerless_find_frames(const struct module *program);
