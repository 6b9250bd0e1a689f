/* Compressed sections: by zlib or zstd under SHF_COMPRESSED, GNU's older .zdebug form, and the xz of
   .gnu_debugdata. */
#pragma once

#include "unwind/tools/elf/arena.h"
#include "unwind/tools/elf/elf_file.h"

/* A section's contents, expanded into the arena if need be. Returns null, or why it cannot. */
const char *section_contents(const struct elf *elf, const Elf64_Shdr *section, struct arena *arena,
                             struct span *contents);

/* The same by name. Empty if it is missing or unreadable. */
struct span section_named(const struct elf *elf, const char *name, struct arena *arena);
