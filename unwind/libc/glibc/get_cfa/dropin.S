/* GCC's meaning is the drop-in's default: dlsym takes that, and it is how glibc finds the function. */
#include "unwind/libc/glibc/get_cfa/versions.inc"

  .symver versioned_gcc, _Unwind_GetCFA@@GCC_3.3
  .symver versioned_psabi, _Unwind_GetCFA@UNCOIL_1
