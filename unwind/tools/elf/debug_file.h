/* Finds an object's debug information: a separate file, where GDB's manual ("Separate Debug Files")
   puts it, or else the small one that is packed into the object ("MiniDebugInfo"). */
#pragma once

#include "unwind/tools/elf/arena.h"
#include "unwind/tools/elf/elf_file.h"

struct object;

/* Where to look for files. Either may be null. The strings must outlive the object. */
struct search_paths {
  const char *debug_directories; /* Separated by colons; /usr/lib/debug by default. */
  const char *root;              /* Tried in front of every absolute path first. */
};

/* Adds a line to `*problems` for each debug directory that was asked for and cannot be searched. */
void check_debug_directories(const struct search_paths *paths, struct arena *arena,
                             const char **problems);

struct debug_file {
  bool was_sought;
  const char *path;    /* Null if there is none. For MiniDebugInfo, the name of its section. */
  struct span mapping; /* What to unmap on closing. */
  struct elf elf;
  uint64_t shift; /* An address in the object, less the same one in the debug file. */
};

/* Null if there is none. A separate file is found by build id or debuglink, and is checked. */
const struct elf *object_debug_file(struct object *object);

/* A build id in hexadecimal. */
const char *build_id_text(struct arena *arena, struct span build_id);
