/* catcher(function, argument) gives x19 to x29 and d8 to d15 known values, and calls the function. It
   catches any exception, and returns how many of those registers, and of x0 to x3, are then wrong. */
#pragma once

#include <stdint.h>
#include <unwind.h>

uint64_t catcher(const void *function, const void *argument);
extern const char catcher_pad[];
uint64_t at_pad[40];

_Unwind_Reason_Code catcher_personality(int version, _Unwind_Action actions, uint64_t class,
                                        struct _Unwind_Exception *exception,
                                        struct _Unwind_Context *context) {
  (void)version, (void)class, (void)exception;
  if (actions & _UA_SEARCH_PHASE)
    return _URC_HANDLER_FOUND;
  for (int number = 0; number < 4; number++)
    _Unwind_SetGR(context, number, 100 + number);
  _Unwind_SetIP(context, (uintptr_t)catcher_pad);
  return _URC_INSTALL_CONTEXT;
}

uint64_t count_wrong_at_pad(void) {
  uint64_t wrong = 0;
  for (uint64_t number = 0; number < 38; number++)
    wrong += (number < 4 || number >= 19) && at_pad[number] != 100 + number;
  return wrong;
}

#define EACH_GENERAL ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29\n"
#define EACH_FLOAT ".irp n, 8, 9, 10, 11, 12, 13, 14, 15\n"
/* clang-format off */
__asm__(".pushsection .text\n"
        ".globl catcher, catcher_pad\n"
        "catcher: .cfi_startproc\n"
        ".cfi_personality 0x1b, catcher_personality\n"
        "hint #34; sub sp, sp, 160; .cfi_def_cfa_offset 160\n"
        EACH_GENERAL "str x\\n, [sp, (\\n-19)*8]; .cfi_rel_offset x\\n, (\\n-19)*8; mov x\\n, 100+\\n\n.endr\n"
        "str x30, [sp, 88]; .cfi_rel_offset x30, 88\n"
        EACH_FLOAT "str d\\n, [sp, (\\n+4)*8]; .cfi_rel_offset d\\n, (\\n+4)*8; mov x9, 122+\\n; fmov d\\n, x9\n.endr\n"
        "mov x9, x0; mov x0, x1; blr x9; mov x0, -1; b 1f\n"
        "catcher_pad: hint #36; adrp x9, at_pad; add x9, x9, :lo12:at_pad\n"
        "stp x0, x1, [x9]; stp x2, x3, [x9, 16]\n"
        EACH_GENERAL "str x\\n, [x9, \\n*8]\n.endr\n"
        EACH_FLOAT "str d\\n, [x9, (\\n+22)*8]\n.endr\n"
        "bl count_wrong_at_pad\n"
        "1:\n"
        EACH_GENERAL "ldr x\\n, [sp, (\\n-19)*8]\n.endr\n"
        EACH_FLOAT "ldr d\\n, [sp, (\\n+4)*8]\n.endr\n"
        "ldr x30, [sp, 88]; add sp, sp, 160; ret\n"
        ".cfi_endproc\n"
        ".popsection");
/* clang-format on */

static inline void raise_something(void) {
  static struct _Unwind_Exception exception = {.exception_class = 1};
  _Unwind_RaiseException(&exception);
}
