/* One executable or library, with its separate debug file: from an address to its section, function
   and FDE. Addresses are the file's own, before any load bias. Each table is read when first
   needed, and an object is for one thread at a time. This file opens and closes it; the headers
   below have the questions that it answers. */
#pragma once

#include "unwind/tools/elf/debug_file.h"
#include "unwind/tools/elf/elf_dynamic.h"
#include "unwind/tools/elf/go_table.h"
#include "unwind/tools/elf/object_debug.h"
#include "unwind/tools/elf/object_frames.h"
#include "unwind/tools/elf/object_symbols.h"
#include "unwind/tools/elf/ranges.h"

struct object {
  struct arena arena;
  struct search_paths paths;
  const char *path;     /* Null if there is no directory in which to look for a debuglink. */
  struct span mapping;  /* What to unmap on closing. */
  struct span build_id; /* Empty if it has none. */
  struct elf elf;
  struct memory memory; /* Reads the loaded segments. */
  const char *problems; /* Lines on what has been refused or unreadable so far, or null. */

  bool has_sought_debug, has_symbols;
  struct debug_file debug;
  struct ranges symbols;
  struct frame_table eh_frame, debug_frame, separate_debug_frame;
  struct go_table go;
};

/* Both return null on failure, and set `*error` to a phrase in static storage. `paths` may be null.
   An object made from bytes borrows them. */
struct object *object_open(const char *path, const struct search_paths *paths, const char **error);
struct object *object_from_bytes(struct span file, const struct search_paths *paths,
                                 const char **error);
void object_close(struct object *object);

/* Reads every table now, so that no later call opens a file or takes memory. */
void object_load(struct object *object);
