/* The entry points that must add no frame of their own. */
#include "unwind/arch/x86_64/unw/ucontext_offsets.h"
#include "unwind/core/base/assembly.h"

/* Of the floating-point state, a call preserves only the two control words. */
function _Ux86_64_getcontext
  _CET_ENDBR
  .irp name, ALL_BUT_RSP
  movq %\name, at_\name(%rdi)
  .endr
  leaq 8(%rsp), %rax
  movq %rax, at_rsp(%rdi)
  movq (%rsp), %rax
  movq %rax, at_rip(%rdi)
  movq $0, at_segments(%rdi)
  leaq at_float_state(%rdi), %rax
  movq %rax, at_float_pointer(%rdi)
  fnstcw (%rax)
  stmxcsr at_mxcsr(%rax)
  xorl %eax, %eax
  ret
end_function _Ux86_64_getcontext

  .hidden backtrace_from_context, backtrace_from_caller
function unw_backtrace2
  _CET_ENDBR
  testq %rdx, %rdx
  jnz backtrace_from_context
  jmp backtrace_from_caller
end_function unw_backtrace2

/* Weak, so that a program's own wins. */
  .weak backtrace
  .type backtrace, @function
backtrace:
  .cfi_startproc
  _CET_ENDBR
  jmp backtrace_from_caller
end_function backtrace
