/* glibc's backtrace(), for the archives. The linker takes it only if neither the program nor a
   sanitizer has defined the name. */
#include "unwind/core/base/assembly.h"

  .hidden chosen_backtrace, choose_backtrace, archived_backtrace
choosing_function archived_backtrace, chosen_backtrace, choose_backtrace
  .weak backtrace
  .type backtrace, @function
  .set backtrace, archived_backtrace
