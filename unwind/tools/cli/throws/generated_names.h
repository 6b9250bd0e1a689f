/* Names for generated code, read from the process that has it, as `uncoil stack` reads them. */
#pragma once

#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/cli/throws/snapshot.h"

/* Empty when zeroed. */
struct code_namer {
  uncoil_process *process;
  uint64_t pid;
};

/* The mangled name, or null if the code has none or is no longer there. Unless `is_fresh`, the
   process's lists of files and code may be those of an earlier call. */
const char *name_code(struct code_namer *namer, const struct recorded_code *code, bool is_fresh,
                      struct arena *arena);
