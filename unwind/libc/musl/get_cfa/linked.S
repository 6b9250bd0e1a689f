/* What is linked with -luncoil gets the psABI's meaning. No symbol version can say so on musl, so each
   such file has a hidden _Unwind_GetCFA of its own, which the linker prefers to the library's. */
#include "unwind/core/base/assembly.h"

  .hidden _Unwind_GetCFA
  plt_jump_function _Unwind_GetCFA, uncoil_private_linked_cfa
