/* Whether the throws of a program or a running process reach uncoil, and why not. */
#pragma once

#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/cli/libraries.h"

/* The texts are lines for the user, each with its cure, or null if there are none. */
struct arrival {
  const char *uncoil;    /* The path of a file that has uncoil in it, or null. */
  bool is_used;          /* Some file starts throws with an unwinder that it does not carry. */
  bool some_arrive;      /* Some file starts its throws with uncoil. */
  const char *obstacles; /* What keeps the program, or all that it loads, from uncoil. */
  const char *notes;     /* Libraries that keep an unwinder of their own. */
};

/* With `is_preloaded`, judges as if uncoil came ahead of all the libraries. */
struct arrival arrival_of_libraries(struct arena *arena, const struct libraries *libraries,
                                    bool is_preloaded);

/* Judges by what the loader has really bound. It does not stop the process. `*program` is its path. */
bool arrival_of_process(struct arena *arena, int pid, struct arrival *arrival, const char **program,
                        uncoil_error *error);

/* Its obstacles and notes together. Null if there are none, or if the process cannot be read. */
const char *why_process_misses_uncoil(struct arena *arena, int pid);
