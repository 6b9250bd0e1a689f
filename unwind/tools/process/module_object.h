/* Finds a module's file, and proves that it is the one that was loaded: another version's tables
   and symbols would give wrong frames. Failing that, the module's memory stands in for it. */
#pragma once

#include "unwind/tools/process/process.h"

/* Where a module's file may be, the likeliest first. Returns how many. */
enum { MAX_MODULE_PATHS = 6 };
size_t module_paths(const uncoil_process *process, const struct module_entry *module,
                    struct arena *arena, const char *paths[MAX_MODULE_PATHS]);

/* The module's file if that is the one that was loaded, or else a copy of its memory, or null. */
struct object *module_object(uncoil_process *process, struct module_map *map,
                             struct module_entry *module);

/* As process_read, but takes the code and constants that a core leaves out from the modules' files. */
bool process_read_or_files(void *process, uint64_t address, void *out, size_t size);
