/* Runs the program for `uncoil throws`. */
#pragma once

#include "unwind/tools/cli/throws/listener.h"

struct supervised_run {
  int status; /* As wait gives it. */
  uint64_t cpu_nanoseconds;
};

/* Runs the command as a child, and passes signals on to it until it ends. False, having complained,
   if it cannot be started. */
bool throws_supervise(char *const *command, struct recording *recording, struct listener *listener,
                      struct supervised_run *run);

/* Returns the program's exit status, or dies by the signal that it died by. */
int throws_end_as(int status);
