/* The personality of C compiled with -fexceptions, which has cleanups and no handlers. */
#include "personality/predict/predict.h"
#include "unwind/include/unwind.h"

/* Uses only the public accessors, since the context may be another unwinder's. */
static _Unwind_Reason_Code c_personality(int version, _Unwind_Action actions,
                                         _Unwind_Exception_Class exception_class,
                                         struct _Unwind_Exception *exception,
                                         struct _Unwind_Context *context) {
  (void)exception_class;
  if (version != 1)
    return _URC_FATAL_PHASE1_ERROR;
  if ((actions & _UA_CLEANUP_PHASE) == 0)
    return _URC_CONTINUE_UNWIND;
  const uint64_t lsda = address_of(_Unwind_GetLanguageSpecificData(context));
  if (lsda == 0)
    return _URC_CONTINUE_UNWIND;

  int is_interrupted;
  const uint64_t ip = _Unwind_GetIPInfo(context, &is_interrupted);
  struct module module;
  struct local_lsda table;
  const uncoil_status status =
      local_find_call_site(module_find(lsda, &module) ? &module : NULL, lsda,
                           _Unwind_GetRegionStart(context), ip - (is_interrupted == 0), &table);
  if (status == UNCOIL_BAD_LSDA)
    return _URC_FATAL_PHASE2_ERROR;
  if (status != UNCOIL_OK || table.call_site.landing_pad == 0)
    return _URC_CONTINUE_UNWIND;
  _Unwind_SetGR(context, (int)column_of_register(PAD_EXCEPTION_REGISTER), address_of(exception));
  _Unwind_SetGR(context, (int)column_of_register(PAD_SELECTOR_REGISTER), 0);
  _Unwind_SetIP(context, table.call_site.landing_pad);
  return _URC_INSTALL_CONTEXT;
}

/* Weak, because compiler-rt's builtins define it too, and come first in a static link. */
PUBLIC extern __typeof__(c_personality) __gcc_personality_v0
    __attribute__((weak, alias("c_personality")));

uint64_t hook_c_personality(void) {
  return (uintptr_t)c_personality;
}
