/* void land(const uint64_t *values, uint64_t sp, uint64_t pc, uint64_t shadow_stack)

   Enters a landing pad. A signal may come at any instruction, so from the first register that we
   overwrite, the CFI names the pad as our caller: as an interrupted one, since the byte before a
   pad need not share its rules. Nothing is read from the old stack once %rsp has moved. */
#include "unwind/core/base/assembly.h"

/* The caller's register `number` is at values[number], and `values` is in %r8. */
.macro cfi_in_values number
  .if \number * 8 < 64
  .cfi_escape 0x10, \number, 2, 0x78, \number * 8
  .else
  .cfi_escape 0x10, \number, 3, 0x78, (\number * 8) | 0x80, 0
  .endif
.endm

  .hidden land
function land, 64
  /* GDB's `next` breaks at this probe to learn where a throw lands. */
.Lprobe:
  nop
  movq %rdi, %r8
  movq %rsi, %r9
  movq %rdx, %r10
  testq %rcx, %rcx
  jnz pop_shadow_stack
end_function land

  .type install, @function
install:
  .cfi_startproc
  .cfi_signal_frame
  .cfi_def_cfa %r9, 0
  .cfi_register %rip, %r10
  .irp number, 3, 6, 12, 13, 14, 15
  cfi_in_values \number
  .endr
  movq 0*8(%r8), %rax
  movq 1*8(%r8), %rdx
  movq 2*8(%r8), %rcx
  movq 3*8(%r8), %rbx
  movq 4*8(%r8), %rsi
  movq 5*8(%r8), %rdi
  movq 6*8(%r8), %rbp
  movq 12*8(%r8), %r12
  movq 13*8(%r8), %r13
  movq 14*8(%r8), %r14
  movq 15*8(%r8), %r15
  .irp number, 3, 6, 12, 13, 14, 15
  .cfi_same_value \number
  .endr
  movq %r9, %rsp
  jmpq *%r10
end_function install

/* Up to the pointer in %rcx, at most 255 words at a time. */
  .type pop_shadow_stack, @function
pop_shadow_stack:
  .cfi_startproc
  rdsspq %rax
  subq %rax, %rcx
  shrq $3, %rcx
1:
  movl $255, %eax
  cmpq %rax, %rcx
  cmovbq %rcx, %rax
  incsspq %rax
  subq %rax, %rcx
  jnz 1b
  jmp install
end_function pop_shadow_stack

  gdb_probe .Lprobe, "8@%rsi 8@%rdx"
