/* The recordings of a process that is running. Reading them does not stop or slow it. */
#pragma once

#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/cli/throws/snapshot.h"

/* Each copy of uncoil in a process that unwinds for itself has its own. */
enum { MAX_RECORDINGS = 16 };

struct running_recordings {
  struct snapshot snapshots[MAX_RECORDINGS];
  size_t count;
  uint64_t cpu_nanoseconds; /* Of all the processes that share them. */
};

/* False, with `error` filled in, if there is none that can be read. */
bool read_running_recordings(int pid, struct arena *arena, struct running_recordings *found,
                             uncoil_error *error);

/* Copies a recording that this process has attached. */
bool snapshot_of_attached(const struct recording *recording, struct arena *arena,
                          struct snapshot *snapshot);
