/* uncoil_is_active. */
#include "uncoil.h"
#include "unwind/core/abi/context.h"

static _Unwind_Reason_Code note_maker(struct _Unwind_Context *context, void *is_ours) {
  /* A libunwind's context is larger than the part that this reads, whatever it holds there. */
  *(bool *)is_ours = context_is_ours(context);
  return _URC_NORMAL_STOP;
}

/* Asks whichever unwinder the loader has bound. Comparing addresses would be misled by PLT stubs,
   and by sanitizers that forward to us. */
PUBLIC bool uncoil_is_active(void) {
  bool is_ours = false;
  _Unwind_Backtrace(note_maker, &is_ours);
  return is_ours;
}
