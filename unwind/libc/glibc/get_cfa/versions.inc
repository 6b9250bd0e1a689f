/* _Unwind_GetCFA for the shared libraries. The version that a caller was linked against says which
   meaning it was written for. The file that includes this says which version is the default. */
#include "unwind/core/base/assembly.h"

  .hidden get_cfa_built_for_gcc, get_cfa_built_for_psabi
  jump_function versioned_psabi, get_cfa_built_for_psabi
  jump_function versioned_gcc, get_cfa_built_for_gcc
  jump_function versioned_libunwind, get_cfa_built_for_gcc

  /* Code linked against a libunwind asks for no version, and the loader gives it the first. */
  .symver versioned_libunwind, _Unwind_GetCFA@GCC_3.0
