/* Saving and installing registers, and the entry points that must add no frame of their own. */
#include <sys/syscall.h>

#include "unwind/core/base/assembly.h"

/* Offsets in a ucontext_t, which the kernel's ABI fixes, and in its floating-point state. */
  .set at_r8, 40
  .set at_r9, 48
  .set at_r10, 56
  .set at_r11, 64
  .set at_r12, 72
  .set at_r13, 80
  .set at_r14, 88
  .set at_r15, 96
  .set at_rdi, 104
  .set at_rsi, 112
  .set at_rbp, 120
  .set at_rbx, 128
  .set at_rdx, 136
  .set at_rax, 144
  .set at_rcx, 152
  .set at_rsp, 160
  .set at_rip, 168
  .set at_segments, 184
  .set at_float_pointer, 224
  .set at_float_state, 424
  .set at_mxcsr, 24

#define ALL_BUT_RSP rax, rbx, rcx, rdx, rsi, rbp, r8, r9, r10, r11, r12, r13, r14, r15, rdi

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

/* A signal may come at any instruction, so %rsp moves last. */
function _Ux86_64_setcontext
  _CET_ENDBR
  movq at_float_pointer(%rdi), %rax
  testq %rax, %rax
  jz 1f
  fldcw (%rax)
  ldmxcsr at_mxcsr(%rax)
1:
  .cfi_undefined %rip
  movq at_rsp(%rdi), %rax
  movq at_rip(%rdi), %rcx
  subq $8, %rax
  movq %rcx, (%rax)
  pushq %rax
  .irp name, ALL_BUT_RSP
  movq at_\name(%rdi), %\name
  .endr
  popq %rsp
  ret
end_function _Ux86_64_setcontext

  .hidden return_from_signal
function return_from_signal
  .cfi_undefined %rip
  movq %rdi, %rsp
  movl $SYS_rt_sigreturn, %eax
  syscall
  ud2
end_function return_from_signal

  .hidden backtrace_from_context
function unw_backtrace2
  _CET_ENDBR
  testq %rdx, %rdx
  jnz backtrace_from_context
  jmp .Lbacktrace
end_function unw_backtrace2

function unw_backtrace
  _CET_ENDBR
.Lbacktrace:
  movq uncoil_private_trace_1@GOTPCREL(%rip), %rax
  jmpq *(%rax)
end_function unw_backtrace

  .weak backtrace
  .type backtrace, @function
  .set backtrace, unw_backtrace
