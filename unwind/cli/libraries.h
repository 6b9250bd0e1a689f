/* A file and the libraries that it needs, found much as the loader would, without running it. */
#pragma once

#include "unwind/inspect/object.h"

#define PRELOAD_SEPARATORS ": "

enum { MAX_LIBRARIES = 512 };

struct library {
  const char *name; /* By which it was asked for. */
  struct object *object;
};

/* In the loader's order of lookup, from the file itself on. One that is not found is left out: the
   loader's cache is not read, so this knows only the usual system directories. */
struct libraries {
  struct library at[MAX_LIBRARIES];
  size_t count;
};

/* `file` is borrowed, and must have been opened by its real path. */
void libraries_open(struct libraries *libraries, const char *name, struct object *file);
void libraries_close(struct libraries *libraries);

/* The one that was asked for by that name, or the first that exports a symbol. Null if none. */
const struct library *libraries_named(const struct libraries *libraries, const char *name);
const struct library *libraries_defining(const struct libraries *libraries, const char *symbol);
