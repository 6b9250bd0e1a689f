/* _Unwind_GetCFA for the shared libraries. musl ignores the version that a caller asks for, so all
   get one meaning. It must be GCC's, since either library may be preloaded under LuaJIT. */
#include "unwind/core/base/assembly.h"

  .hidden get_cfa_built_for_gcc, get_cfa_built_for_psabi
  jump_function versioned_gcc, get_cfa_built_for_gcc
  .symver versioned_gcc, _Unwind_GetCFA@@GCC_3.3

  /* For linked.S. */
  jump_function uncoil_private_linked_cfa, get_cfa_built_for_psabi
