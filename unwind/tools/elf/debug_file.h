/* Finds the file that an ELF file's debug information was moved to. */
#pragma once

#include "unwind/tools/elf/elf_file.h"
#include "unwind/tools/elf/search_paths.h"

struct debug_file {
  const char *path;    /* Null if there is none. For MiniDebugInfo, the name of its section. */
  struct span mapping; /* What to unmap on closing. */
  struct elf elf;
  uint64_t shift; /* An address in the object, less the same one in the debug file. */
};

/* Looks by build id and then by .gnu_debuglink, which needs `path`, the place of `elf` itself. If
   none will do, adds a line to `*problems` for each file that was refused. */
struct debug_file debug_file_find(const struct elf *elf, const char *path,
                                  const struct search_paths *paths, struct arena *arena,
                                  const char **problems);

/* Prelinking moves a file after its debug file was split off. */
uint64_t debug_file_shift(const struct elf *elf, const struct elf *debug);
