/* What every assembly file needs. */
#pragma once

#include "unwind/core/base/private_names.h"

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

/* clang-format on */
#endif
