/* What a module's own memory says of it: its extent, its load bias and its build id. */
#pragma once

#include "unwind/tools/process/process.h"

/* Reads the headers of a module that may begin at `address`, into a zeroed entry whose path and
   flags are set. False if there is none. */
bool module_read_headers(uncoil_process *process, struct module_map *map, uint64_t address,
                         struct module_entry *module);

/* Takes the headers from the file instead, for a module whose first page is not mapped. */
bool module_read_file_headers(uncoil_process *process, struct module_map *map,
                              struct module_entry *module);

/* A note in a module's memory, copied into the arena. */
bool module_find_note(const struct module_entry *module, const struct memory *memory,
                      struct arena *arena, const char *name, uint32_t type, struct elf_note *note);
