/* Installing registers, for resume.c. */
#include <sys/syscall.h>

#include "unwind/arch/x86_64/unw/ucontext_offsets.h"
#include "unwind/core/base/assembly.h"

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
