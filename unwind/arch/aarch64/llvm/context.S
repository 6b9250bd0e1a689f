/* Saving the caller's registers, in the order that cpu.c reads them. */
#include "unwind/arch/aarch64/unw/store_registers.h"
#include "unwind/core/base/assembly.h"

function unw_getcontext
  branch_target
  store_general_registers 0
  str xzr, [x0, 33*8]
  .irp number, 8, 9, 10, 11, 12, 13, 14, 15
  str d\number, [x0, (34 + \number)*8]
  .endr
  mov w0, 0
  ret
end_function unw_getcontext

  .globl __unw_getcontext
  .set __unw_getcontext, unw_getcontext
