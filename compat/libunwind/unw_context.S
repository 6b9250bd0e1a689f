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

/* A signal may come at any instruction, so %rsp moves last, and %rip waits in the red zone. A `ret`
   would be refused by a shadow stack. */
  .hidden install_context
function install_context
  movq at_float_pointer(%rdi), %rax
  testq %rax, %rax
  jz 1f
  fldcw (%rax)
  ldmxcsr at_mxcsr(%rax)
1:
  .cfi_undefined %rip
  movq at_rsp(%rdi), %rax
  movq at_rip(%rdi), %rcx
  movq %rcx, -8(%rax)
  pushq %rax
  .irp name, ALL_BUT_RSP
  movq at_\name(%rdi), %\name
  .endr
  popq %rsp
  notrack jmp *-8(%rsp)
end_function install_context

/* 0 unless shadow stacks are on. */
  .hidden callers_shadow_stack
function callers_shadow_stack
  xorl %eax, %eax
  rdsspq %rax
  testq %rax, %rax
  jz 1f
  addq $8, %rax
1:
  ret
end_function callers_shadow_stack

/* Up to the pointer in %r11, which it spoils, as it does %r9. */
.macro pop_shadow_stack
  rdsspq %r9
  subq %r9, %r11
  shrq $3, %r11
1:
  movl $255, %r9d /* The most that one instruction can pop. */
  cmpq %r9, %r11
  cmovbq %r11, %r9
  incsspq %r9
  subq %r9, %r11
  jnz 1b
.endm

/* Entered by a context, which has its own %rip in %r10. */
  .hidden pop_shadow_stack_and_jump
function pop_shadow_stack_and_jump
  .cfi_undefined %rip
  pop_shadow_stack
  notrack jmp *%r10
end_function pop_shadow_stack_and_jump

  .hidden return_from_signal
function return_from_signal
  .cfi_undefined %rip
  testq %rsi, %rsi
  jz 2f
  movq %rsi, %r11
  pop_shadow_stack
2:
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
