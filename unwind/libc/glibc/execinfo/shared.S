/* glibc's backtrace(), for the shared libraries. It has glibc's version, so the loader gives it the
   calls that were meant for glibc's. That is not the default version, so a linker never ties a program
   to it, and a sanitizer that looks for the next `backtrace` still finds glibc's. */
#include "unwind/core/base/assembly.h"

  .hidden chosen_backtrace, choose_backtrace
choosing_function backtrace_for_glibc, chosen_backtrace, choose_backtrace
  .symver backtrace_for_glibc, backtrace@FIRST_GLIBC_VERSION
