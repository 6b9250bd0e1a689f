/* Holds open each file that a recording names, so that one which the program deletes or replaces
   can still be read at the end. */
#pragma once

#include <pthread.h>

#include "unwind/tools/cli/throws/snapshot.h"

struct held_files {
  struct recording *recording;
  struct arena arena;
  pthread_t listener;
  bool is_listening;
  _Atomic bool must_stop;
  struct held_file {
    uint32_t reference;
    int descriptor;
  } * files;
  size_t count;
};

/* Starts a thread, which inherits the caller's signal mask. Without one, nothing is held. */
void held_files_start(struct held_files *held, struct recording *recording);
void held_files_stop(struct held_files *held);

/* -1 if the file is not held. `held` may be null. */
int held_descriptor(const struct held_files *held, uint32_t reference);
