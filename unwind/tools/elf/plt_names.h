/* Names for PLT stubs, which have no symbols. A stub jumps through a slot of the GOT, and the slot's
   relocation names the function. */
#pragma once

#include "unwind/tools/elf/elf_dynamic.h"
#include "unwind/tools/elf/symbol_list.h"

/* False if out of memory. */
bool plt_add_names(const struct elf *elf, struct ranges *symbols, struct arena *arena);
