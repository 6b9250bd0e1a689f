/* Saving the caller's registers, in the order that cpu.c reads them. */
#include "unwind/core/base/assembly.h"

function unw_getcontext
  _CET_ENDBR
  .set at, 0
  .irp name, rax, rbx, rcx, rdx, rdi, rsi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15
  movq %\name, at(%rdi)
  .set at, at + 8
  .endr
  addq $8, 7 * 8(%rdi) /* The caller's %rsp is above the return address. */
  movq (%rsp), %rax
  movq %rax, at(%rdi)
  xorl %eax, %eax
  ret
end_function unw_getcontext

  .globl __unw_getcontext
  .set __unw_getcontext, unw_getcontext
