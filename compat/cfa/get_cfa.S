/* _Unwind_GetCFA, assembled once for each library. The version that a caller was linked against
   says which meaning it was written for. */
#include "unwind/core/base/assembly.h"

  .hidden get_cfa_built_for_gcc, get_cfa_built_for_psabi

#if defined(FOR_archive)

  /* Hidden, or a shared LuaJIT would bind to it. */
  .hidden _Unwind_GetCFA
  jump_function _Unwind_GetCFA, get_cfa_built_for_psabi

#else

  jump_function versioned_psabi, get_cfa_built_for_psabi
  jump_function versioned_gcc, get_cfa_built_for_gcc
  jump_function versioned_libunwind, get_cfa_built_for_gcc

  /* Code linked against a libunwind asks for no version, and the loader gives it the first. */
  .symver versioned_libunwind, _Unwind_GetCFA@GCC_3.0
#if defined(FOR_dropin)
  /* dlsym takes the default, and that is how glibc finds it. */
  .symver versioned_gcc, _Unwind_GetCFA@@GCC_3.3
  .symver versioned_psabi, _Unwind_GetCFA@UNCOIL_1
#else
  .symver versioned_gcc, _Unwind_GetCFA@GCC_3.3
  .symver versioned_psabi, _Unwind_GetCFA@@UNCOIL_1
#endif

#endif
