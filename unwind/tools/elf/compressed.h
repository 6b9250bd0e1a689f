/* Compressed debug sections, through the system's libz if it has one. */
#pragma once

#include "unwind/tools/elf/arena.h"
#include "unwind/tools/elf/elf_file.h"

/* Looks for libz, once in the life of the process. Only that once is not signal-safe. */
bool zlib_load(void);

/* A section's contents, inflated into the arena if need be. Returns null, or why it cannot. */
const char *section_contents(const struct elf *elf, const Elf64_Shdr *section, struct arena *arena,
                             struct span *contents);
