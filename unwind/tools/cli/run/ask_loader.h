/* Asking glibc's dynamic loader which files it would load. It maps them, and runs none of them. */
#pragma once

#include "unwind/tools/elf/arena.h"

#define PRELOAD_SEPARATORS ": "

/* The loader's answers that have not been taken yet. */
struct listing {
  struct arena *arena;
  const char *lines;
};

struct listed_file {
  const char *name; /* By which it is asked for. */
  const char *path;
};

/* What `loader` would load for `program` in this process's environment, in the order of lookup, with
   `extra` preloaded last unless that is null. Those that it cannot find are left out. Empty if the loader is
   not glibc's. `program` is an absolute path. */
struct listing loader_list(struct arena *arena, const char *loader, const char *program,
                           const char *extra);
bool listing_take(struct listing *listing, struct listed_file *file);

/* Where `program` would find the library of that name, or null. */
const char *loader_find(struct arena *arena, const char *loader, const char *program,
                        const char *name);

/* The same, for this command itself, which has no run path. */
const char *loader_find_in_system(struct arena *arena, const char *name);
