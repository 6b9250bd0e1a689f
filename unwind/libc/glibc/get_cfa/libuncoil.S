/* What is linked with -luncoil gets the psABI's meaning. */
#include "unwind/libc/glibc/get_cfa/versions.inc"

  .symver versioned_gcc, _Unwind_GetCFA@GCC_3.3
  .symver versioned_psabi, _Unwind_GetCFA@@UNCOIL_1
