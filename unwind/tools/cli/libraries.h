/* A file, the libraries that are loaded with it, and the unwinder that each is bound to. */
#pragma once

#include "unwind/tools/cli/contents.h"

#define LIBGCC_NAME "libgcc_s.so.1"
#define LIBUNCOIL_NAME "libuncoil.so.1"

enum { MAX_LIBRARIES = 4096 };

struct library {
  const char *name;   /* By which it was asked for. */
  const char *soname; /* May be null. */
  struct object *object;
  enum unwinder_kind carried;
  bool offers_unwinder; /* Other files can bind to the one that it carries. */
  const struct library
      *provider; /* Where its calls to _Unwind_* go. Null if nothing offers them. */
};

/* In the loader's order of lookup, from the file itself on. One that is not found is left out. */
struct libraries {
  struct library at[MAX_LIBRARIES];
  size_t count;
};

/* Borrows the object. Does nothing if that is null, or there is no room. */
void libraries_add(struct libraries *libraries, const char *name, struct object *object);

/* Both borrow the file, which must have been opened by its real path. */

/* For a program that is about to run: its own loader's answer, in this process's environment. */
void libraries_of_program(struct libraries *libraries, const char *name, struct object *program);

/* For a file that nobody has vouched for, and that a loader must therefore never map. The system's
   loader is asked for the libraries that it names, so its run path is not followed. */
void libraries_of_untrusted(struct libraries *libraries, const char *name, struct object *file);

/* Closes what those two opened. */
void libraries_close(struct libraries *libraries);

/* The first that was asked for by that name or has it as its SONAME, or null. */
const struct library *libraries_named(const struct libraries *libraries, const char *name);

/* The first that exports the symbol, or null. */
const struct library *libraries_defining(const struct libraries *libraries, const char *symbol);
