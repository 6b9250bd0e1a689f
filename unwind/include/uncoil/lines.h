/* Source lines and inlined calls, read by elfutils' libdw where the system has it. Link with
   -luncoil-inspect -luncoil. The manual is unwind/tools/process/README.md.

   A handle is for one thread at a time, and nothing here is signal-safe. */
#ifndef UNCOIL_LINES_H
#define UNCOIL_LINES_H

#include "inspect.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uncoil_lines uncoil_lines;

/* Opens libdw. The process must outlive the handle, and may be refreshed meanwhile. On failure,
   returns null and fills in `error` unless it is null: ENOPKG means that libdw is missing. */
uncoil_lines *uncoil_lines_open(uncoil_process *process, uncoil_error *error);

/* The handle may be null. */
void uncoil_lines_close(uncoil_lines *lines);

/* One function's place in its source. It belongs to the library, and later releases may add
   fields. */
typedef struct uncoil_source_place {
  const char *function;  /* Mangled if the compiler recorded that form. Null if unknown. */
  const char *file;      /* Null if unknown. */
  uint32_t line, column; /* From 1, or 0 if unknown. */
  /* The call that the compiler replaced by this function's body, or null if the function is the
     one that has the frame. */
  const struct uncoil_source_place *inlined_at;
} uncoil_source_place;

/* The innermost function at an address. For a return address it describes the call. Returns null if
   no debug information covers it; uncoil_process_problems lists any that could not be read. The
   result is valid until the next call. */
const uncoil_source_place *uncoil_lines_find(uncoil_lines *lines, uint64_t address,
                                             bool is_return_address);

#ifdef __cplusplus
}
#endif
#endif
