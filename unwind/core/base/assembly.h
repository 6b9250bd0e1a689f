/* What every assembly file needs. */
#pragma once

#ifndef PLAIN_PRIVATE_NAMES
#include "unwind/package/private_names.h"
#endif

#include "unwind/arch/cpu.h"

#ifdef __ASSEMBLER__
/* clang-format off */

  .section .note.GNU-stack, "", @progbits
  .text

/* Those on a warm throw's path start a cache line, which is worth 3% of it. */
.macro function name, alignment=16
  .globl \name
  .type \name, @function
  .balign \alignment
\name:
  .cfi_startproc
.endm

/* A second name for what follows, which no other file can take over. */
.macro own_name name
  .globl \name
  .hidden \name
\name:
.endm

.macro end_function name
  .cfi_endproc
  .size \name, . - \name
.endm

/* The probe libgcc:unwind(cfa, handler), in SystemTap's note format. */
.macro gdb_probe place, arguments
  .section .note.stapsdt, "", @note
  .balign 4
  .long 8, 2f - 1f, 3
  .asciz "stapsdt"
1:
  .quad \place, _.stapsdt.base, 0
  .asciz "libgcc"
  .asciz "unwind"
  .asciz "\arguments"
2:
  .balign 4

  .section .stapsdt.base, "aG", @progbits, .stapsdt.base, comdat
  .weak _.stapsdt.base
  .hidden _.stapsdt.base
_.stapsdt.base:
  .space 1
  .size _.stapsdt.base, 1
.endm

/* clang-format on */
#endif
