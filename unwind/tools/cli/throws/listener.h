/* A thread that looks at each new file and piece of generated code while the thrower waits. It holds
   the file open and takes the code's name, since the program may be rid of either before the end. */
#pragma once

#include <pthread.h>

#include "unwind/tools/cli/throws/generated_names.h"

struct listener {
  struct recording *recording;
  struct arena arena;
  pthread_t thread;
  bool is_listening;
  _Atomic bool must_stop;
  const char **kept; /* By reference. */
  struct code_namer code_namer;
  uint64_t naming_nanoseconds;
  bool has_skipped_code; /* Naming it all would have slowed the program too much. */
};

/* The thread inherits the caller's signal mask. If it cannot be started, nothing is kept. */
void listener_start(struct listener *listener, struct recording *recording);
void listener_stop(struct listener *listener);

/* For a file, a path that leads to it; for code, its name. Null if there is none. `listener` may be
   null. */
const char *listener_kept(const struct listener *listener, uint32_t reference);
