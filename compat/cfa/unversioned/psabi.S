/* _Unwind_GetCFA for libuncoil.a. It is hidden, or a shared LuaJIT would bind to it. */
#include "unwind/core/base/assembly.h"

  .hidden get_cfa_built_for_psabi, _Unwind_GetCFA
  jump_function _Unwind_GetCFA, get_cfa_built_for_psabi
