/* _Unwind_GetCFA for the libraries that stand in for another unwinder. */
#include "unwind/core/base/assembly.h"
#include "unwind/core/modules/uncoil_note.h"

  .hidden get_cfa_built_for_gcc
  jump_function _Unwind_GetCFA, get_cfa_built_for_gcc
  uncoil_note NOTE_GCC_CFA, get_cfa_built_for_gcc
