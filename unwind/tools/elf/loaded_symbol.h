/* The function at an address of this process, for a caller that can keep no handle. The files are
   mapped for the one question. Signal-safe and thread-safe, and errno is kept. */
#pragma once

#include "unwind/core/modules/module.h"

struct loaded_symbol {
  uint64_t start, end;
  bool is_cut_short; /* `name` was too small. */
};

/* Looks in the separate debug file, .symtab and .dynsym for a function whose size covers the
   address. Of several names for one function, it gives the first. */
bool loaded_symbol_find(const struct module *module, uint64_t address, char *name, size_t capacity,
                        struct loaded_symbol *found);

/* The path of the module's file as the kernel has it, or else as the loader does. Like snprintf, it
   returns the whole length, which is 0 if there is none. */
size_t loaded_module_path(const struct module *module, uint64_t address, char *path,
                          size_t capacity);
