/* Starting a program with uncoil under it. */
#pragma once

#include <stdbool.h>

/* Exit statuses, as env(1) has them. */
enum { LAUNCH_FAILED = 125, LAUNCH_CANNOT_EXECUTE = 126, LAUNCH_NOT_FOUND = 127 };

/* `uncoil run --help` describes them. */
struct launch_options {
  bool is_strict, uses_library_path, keeps_libgcc, replaces_libgcc, wants_libunwind;
  const char
      *companion; /* A library beside libuncoil.so.1 to preload too, if it is there; or null. */
};

/* Examines the command's program, and sets this process's environment so that it will get uncoil.
   Warns of what stands in the way. Returns false, having complained, if it must not be run. */
bool launch_prepare(struct launch_options options, const char *command);

/* Becomes the command. Returns only on failure, having complained, with the status to exit with. */
int launch_execute(char *const *command);
