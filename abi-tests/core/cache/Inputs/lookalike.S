/* A function whose variants have all the same sizes and addresses. FRAME, 56 or 88, is the size of
   its frame, and PAD, from 0 to 2, the landing pad that its LSDA names. It may be copied. */
#include "lookalike.h"

  .text
  .globl lookalike
  .type lookalike, @function
lookalike:
.Lstart:
  .cfi_startproc
  .cfi_personality 0x9b, .Lpersonality
  .cfi_lsda 0x1b, .Llsda
  sub $FRAME, %rsp
  .cfi_adjust_cfa_offset FRAME
  mov %rsi, (%rsp)
  mov %rdx, 8(%rsp)
  movq $0, FRAME - 32(%rsp) /* In the large frame, where the small one has its return address. */
  call *%rdi
  ud2
  .irp pad, 1, 2
  .org .Lstart + \pad * PAD_SPACING, 0xcc
  mov (%rsp), %rsi
  movl $\pad, (%rsi)
  mov %rax, %rdi
  call *8(%rsp)
  .endr
  .org .Lstart + CODE_SIZE, 0xcc
  .cfi_endproc
  .size lookalike, CODE_SIZE

  .section .gcc_except_table, "a"
.Llsda:
  .byte 0xff, 0xff, 1, 8
  .byte 0, PAD_SPACING, PAD * PAD_SPACING, 0
  .byte PAD_SPACING, CODE_SIZE - PAD_SPACING, 0, 0

  .section .data.rel.ro, "aw"
  .balign 8
.Lpersonality:
  .quad __gxx_personality_v0

  .section .note.GNU-stack, "", @progbits
