/* glibc's backtrace(), for the shared libraries. It has glibc's version, so the loader gives it the
   calls that were meant for glibc's. That is not the default version, so a linker never ties a program
   to it, and a sanitizer that looks for the next `backtrace` still finds glibc's. */
#include "unwind/core/walk/capture.h"

walk_entry backtrace_for_glibc, fill_backtrace, %rdx
  .symver backtrace_for_glibc, backtrace@GLIBC_2.2.5
