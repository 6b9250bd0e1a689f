/* How an entry point's assembly captures its caller's registers in a struct walk. walk.c checks
   the numbers. */
#pragma once

#define WALK_SHADOW_STACK 144
#define WALK_BYTES 320
#define WALK_FRAME_BYTES 328 /* 8 more than a multiple of 16, which aligns the stack. */

#ifdef __ASSEMBLER__
#include "unwind/core/base/assembly.h"
/* clang-format off */

.macro reserve bytes
  subq $\bytes, %rsp
  .cfi_adjust_cfa_offset \bytes
.endm

.macro release bytes
  addq $\bytes, %rsp
  .cfi_adjust_cfa_offset -\bytes
.endm

/* Fills in the walk at %rsp, by DWARF number, but for %rsp and %rip. Spoils %rax. */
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

/* All of it, in a frame of `bytes`. */
.macro capture bytes
  movq \bytes(%rsp), %rax
  movq %rax, 16*8(%rsp)
  leaq \bytes+8(%rsp), %rax
  movq %rax, 7*8(%rsp)
  capture_callee_saved
.endm

/* The rest of a function that calls `body` with its own arguments, and with one more in `argument`:
   a struct walk that holds its caller's registers. */
.macro call_with_walk body, argument
  .hidden \body
  reserve WALK_FRAME_BYTES
  capture WALK_FRAME_BYTES
  movq %rsp, \argument
  call \body
  release WALK_FRAME_BYTES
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
