/* A file and the libraries that it needs, found much as the loader would, without running it. */
#pragma once

#include "unwind/tools/elf/object.h"

#define PRELOAD_SEPARATORS ": "

enum { MAX_LIBRARIES = 512 };

struct library {
  const char *name; /* By which it was asked for. */
  struct object *object;
  const struct library *user; /* The first that asked for it. Null for the file itself. */
  const char *soname;         /* May be null. */
};

/* In the loader's order of lookup, from the file itself on. One that is not found is left out. */
struct libraries {
  struct library at[MAX_LIBRARIES];
  size_t count;
  struct span cache;
};

/* `file` is borrowed, and must have been opened by its real path. `preload` is an LD_PRELOAD, or
   null. */
void libraries_open(struct libraries *libraries, const char *name, struct object *file,
                    const char *preload);
void libraries_close(struct libraries *libraries);

/* The first that exports the symbol, or null. */
const struct library *libraries_defining(const struct libraries *libraries, const char *symbol);
