/* dwz moves the debug information that several files share into one supplementary file. libdw looks
   for that too, but knows nothing of our root and debug directories, and takes any file of the name. */
#pragma once

#include "unwind/tools/elf/elf_file.h"
#include "unwind/tools/elf/search_paths.h"

struct supplement_link {
  const char *name; /* Null if the file needs no supplement. */
  struct span id;
};

/* From .gnu_debugaltlink, or DWARF 5's .debug_sup. */
struct supplement_link supplement_link_of(const struct elf *elf, struct arena *scratch);

/* The path of the file with the link's id, or null. `path` is that of the file with the link. */
const char *supplement_find(struct supplement_link link, const char *path,
                            const struct search_paths *paths, struct arena *scratch);
