/* What both libunwind layers need in assembly. */
#include <sys/syscall.h>

#include "unwind/core/base/assembly.h"

  .set backtrace_service, 8 /* Its offset in the table of services.h. */

/* It must add no frame of its own. */
function unw_backtrace
own_name backtrace_from_caller
  branch_target
  adrp x16, :got:uncoil_private_trace
  ldr x16, [x16, :got_lo12:uncoil_private_trace]
  ldr x16, [x16, backtrace_service]
  br x16
end_function unw_backtrace

/* Installs all but x16 and x17, which any call may change. A signal may come at any instruction, so
   nothing is read once sp has moved. */
  .hidden install_registers
function install_registers
  .cfi_undefined x30
  cbz x1, 1f
  pop_shadow_stack x1, x2
1:
  cmp x1, 0
  move_callee_saved ldp, x0
  ldp x29, x30, [x0, 29*8]
  ldp x17, x16, [x0, 31*8]
  .irp number, 18, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0
  ldr x\number, [x0, \number*8]
  .endr
  mov sp, x17
  b.ne 2f
  ret x16 /* As land.S does. */
2:
  br x16
end_function install_registers

/* 0 unless the guarded control stack is on. */
  .hidden callers_shadow_stack
function callers_shadow_stack
  read_shadow_stack x0
  cbz x0, 1f
  add x0, x0, 8
1:
  ret
end_function callers_shadow_stack

  .hidden return_from_signal
function return_from_signal
  .cfi_undefined x30
  cbz x1, 1f
  pop_shadow_stack x1, x2
1:
  mov sp, x0
  mov x8, SYS_rt_sigreturn
  svc 0
  brk 1
end_function return_from_signal
