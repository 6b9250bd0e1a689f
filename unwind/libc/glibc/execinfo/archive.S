/* glibc's backtrace(), for libuncoil.a. It is a member of its own, so the linker takes it only if
   neither the program nor a sanitizer has defined the name. */
#include "unwind/core/base/assembly.h"

  .weak backtrace
  .type backtrace, @function
backtrace:
  .cfi_startproc
  _CET_ENDBR
  jmp uncoil_backtrace@PLT
end_function backtrace
