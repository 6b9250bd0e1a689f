/* What the assembly knows of struct walk, and how it starts one. walk.c checks the numbers. */
#pragma once

#define WALK_SHADOW_STACK 144
#define WALK_FRAME_BYTES 312 /* 8 more than a multiple of 16, which aligns the stack. */

#ifdef __ASSEMBLER__
#include "unwind/core/base/assembly.h"
/* clang-format off */

/* The rest of a function that calls `body` with its own arguments, and with one more in `argument`:
   a struct walk that holds its caller's registers. Registers are stored by DWARF number. */
.macro call_with_walk body, argument
  .hidden \body
  subq $WALK_FRAME_BYTES, %rsp
  .cfi_adjust_cfa_offset WALK_FRAME_BYTES
  movq WALK_FRAME_BYTES(%rsp), %rax
  movq %rax, 16*8(%rsp)
  leaq WALK_FRAME_BYTES+8(%rsp), %rax
  movq %rax, 7*8(%rsp)
  movq %rbx, 3*8(%rsp)
  movq %rbp, 6*8(%rsp)
  movq %r12, 12*8(%rsp)
  movq %r13, 13*8(%rsp)
  movq %r14, 14*8(%rsp)
  movq %r15, 15*8(%rsp)
  xorl %eax, %eax
  rdsspq %rax /* Does nothing unless shadow stacks are on. */
  movq %rax, WALK_SHADOW_STACK(%rsp)
  movq %rsp, \argument
  call \body
  addq $WALK_FRAME_BYTES, %rsp
  .cfi_adjust_cfa_offset -WALK_FRAME_BYTES
  ret
.endm

.macro walk_entry name, body, argument
function \name, 64
  _CET_ENDBR
  call_with_walk \body, \argument
end_function \name
.endm

/* clang-format on */
#endif
