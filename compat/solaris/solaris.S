/* The names that Solaris and illumos export. Jumps, since the entry points among them must see
   their real caller; and bound lazily, so that programs which never call them pay nothing. */
#include "unwind/core/base/assembly.h"

  .irp name, DeleteException, ForcedUnwind, GetGR, GetIP, GetLanguageSpecificData, GetRegionStart, RaiseException, Resume, SetGR, SetIP
  plt_jump_function _SUNW_Unwind_\name, _Unwind_\name
  .endr

  plt_jump_function _SUNW_Unwind_GetCFA, uncoil_cfa_psabi
