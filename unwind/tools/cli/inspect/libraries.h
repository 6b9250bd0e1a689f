/* A file, and the libraries that are loaded with it. */
#pragma once

#include "unwind/tools/cli/run/ask_loader.h"
#include "unwind/tools/elf/object.h"

enum { MAX_LIBRARIES = 2048 };

struct library {
  const char *name; /* By which it was asked for. */
  struct object *object;
  const struct library *user; /* The first that asked for it, if that is known. */
  const char *soname;         /* May be null. */
};

/* In the loader's order of lookup, from the file itself on. One that is not found is left out. */
struct libraries {
  struct library at[MAX_LIBRARIES];
  size_t count;
};

/* Both borrow the file, which must have been opened by its real path. */

/* For a program that is about to run: its own loader's answer, in this process's environment. */
void libraries_of_program(struct libraries *libraries, const char *name, struct object *program);

/* For a file that nobody has vouched for, and that a loader must therefore never map. Its run paths
   are followed here, and the system's loader is asked only for names. */
void libraries_of_untrusted(struct libraries *libraries, const char *name, struct object *file);

void libraries_close(struct libraries *libraries);

/* The first that was asked for by that name or has it as its SONAME, or null. */
const struct library *libraries_named(const struct libraries *libraries, const char *name);

/* The first that exports the symbol, or null. */
const struct library *libraries_defining(const struct libraries *libraries, const char *symbol);
