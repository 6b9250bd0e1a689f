/* The dynamic section and the symbol tables of an ELF file. */
#pragma once

#include "unwind/tools/elf/elf_file.h"

/* The dynamic section, found as the loader finds it. elf_dynamic is false from DT_NULL on. */
bool elf_dynamic(const struct elf *elf, size_t index, Elf64_Dyn *entry);
bool elf_find_dynamic(const struct elf *elf, int64_t tag, uint64_t *value);

/* From where an entry such as DT_RELA points to the end of that segment. */
struct span elf_dynamic_bytes(const struct elf *elf, int64_t tag);

/* The string that the value of an entry such as DT_NEEDED stands for, or null. */
const char *elf_dynamic_string(const struct elf *elf, uint64_t offset);

struct elf_symbols {
  struct span entries, names;
};

/* .symtab, and .dynsym even in a file without section headers. Empty if there is none. */
struct elf_symbols elf_static_symbols(const struct elf *elf);
struct elf_symbols elf_dynamic_symbols(const struct elf *elf);

/* False past the last one. The name is empty if it has none. */
bool elf_symbol(const struct elf_symbols *symbols, size_t index, Elf64_Sym *symbol,
                const char **name);

/* The first definition of that name. */
bool elf_find_symbol(const struct elf_symbols *symbols, const char *name, Elf64_Sym *symbol);
