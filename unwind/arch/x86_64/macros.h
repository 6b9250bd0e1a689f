/* The assembler's macros for x86-64. Those down to walk_function are part of the seam: assembly outside
   this folder is made of them, and of directives. */
#pragma once

/* clang-format off */
#ifdef __ASSEMBLER__

/* One object without the CET note turns shadow stacks off for the whole program. */
#include <cet.h>

.macro jump_function name, target:vararg
function \name
  _CET_ENDBR
  jmp \target
end_function \name
.endm

.macro plt_jump_function name, target
  jump_function \name, \target@PLT
.endm

/* A function of two arguments that jumps to the address in `target`. While that is 0, it jumps to
   the one that `chooser` returns. */
.macro choosing_function name, target, chooser
function \name
  _CET_ENDBR
  movq \target(%rip), %rax
  testq %rax, %rax
  jz 1f
  jmpq *%rax
1:
  reserve 24
  movq %rdi, (%rsp)
  movq %rsi, 8(%rsp)
  call \chooser
  movq (%rsp), %rdi
  movq 8(%rsp), %rsi
  release 24
  jmpq *%rax
end_function \name
.endm

/* A function that calls `body` with its own `count` arguments and one more: a struct walk that holds
   its caller's registers. */
.macro walk_function name, body, count
function \name, 64
  _CET_ENDBR
  call_with_walk \body, \count
end_function \name
.endm

#define WALK_SHADOW_STACK 144
#define WALK_FRAME_BYTES (WALK_BYTES+8) /* 8 more than a multiple of 16 aligns the stack. */

.macro reserve bytes
  subq $\bytes, %rsp
  .cfi_adjust_cfa_offset \bytes
.endm

.macro release bytes
  addq $\bytes, %rsp
  .cfi_adjust_cfa_offset -\bytes
.endm

/* Fills in the walk at %rsp, but for %rsp and %rip. Spoils %rax. */
.macro capture_callee_saved
  movq %rbx, 3*8(%rsp)
  movq %rbp, 6*8(%rsp)
  movq %r12, 12*8(%rsp)
  movq %r13, 13*8(%rsp)
  movq %r14, 14*8(%rsp)
  movq %r15, 15*8(%rsp)
  xorl %eax, %eax
  rdsspq %rax /* Does nothing unless shadow stacks are on. */
  movq %rax, WALK_SHADOW_STACK(%rsp)
.endm

/* All of it, in a frame that has `pushed` bytes besides the walk. */
.macro capture pushed=0
  movq WALK_FRAME_BYTES+\pushed(%rsp), %rax
  movq %rax, 16*8(%rsp)
  leaq WALK_FRAME_BYTES+\pushed+8(%rsp), %rax
  movq %rax, 7*8(%rsp)
  capture_callee_saved
.endm

.macro call_with_walk body, count
  .hidden \body
  reserve WALK_FRAME_BYTES
  capture
  .if \count == 1
  movq %rsp, %rsi
  .elseif \count == 2
  movq %rsp, %rdx
  .else
  movq %rsp, %rcx
  .endif
  call \body
  release WALK_FRAME_BYTES
  ret
.endm

#endif
                           /* clang-format on */
