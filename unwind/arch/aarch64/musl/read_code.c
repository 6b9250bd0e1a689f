/* There is no decoder for this CPU. Its code usually keeps a frame pointer, which is tried next. */
#include "unwind/arch/code.h"

uncoil_status caller_by_reading_code(const uncoil_registers *frame, const struct memory *code,
                                     const struct memory *stack, struct caller *caller) {
  (void)frame, (void)code, (void)stack, (void)caller;
  return UNCOIL_NO_TABLE;
}
