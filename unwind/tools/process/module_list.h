/* Which modules a process has: the program, the vDSO, what the loader lists, and any other ELF file
   whose code is mapped executable. One module is several mappings. */
#pragma once

#include "unwind/tools/process/process.h"

/* Finds the modules of a surveyed map. False if out of memory. */
bool map_find_modules(uncoil_process *process, struct module_map *map);
