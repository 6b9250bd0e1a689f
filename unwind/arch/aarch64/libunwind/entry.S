/* The entry points that must add no frame of their own. */
#include "unwind/arch/aarch64/unw/store_registers.h"
#include "unwind/core/base/assembly.h"

/* The offsets are kernel.h's. The first record is left with no kind: see is_made_by_kernel. */
function _Uaarch64_getcontext
  branch_target
  store_general_registers 184
  str xzr, [x0, 464]
  .irp number, 8, 9, 10, 11, 12, 13, 14, 15
  str q\number, [x0, 480 + \number*16]
  .endr
  mov w0, 0
  ret
end_function _Uaarch64_getcontext

  .hidden backtrace_from_context, backtrace_from_caller
function unw_backtrace2
  branch_target
  cbz x2, 1f
  b backtrace_from_context
1:
  b backtrace_from_caller
end_function unw_backtrace2

/* Weak, so that a program's own wins. */
  .weak backtrace
  .type backtrace, @function
backtrace:
  .cfi_startproc
  branch_target
  b backtrace_from_caller
end_function backtrace
