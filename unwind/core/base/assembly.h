/* What every assembly file needs. */
#pragma once

#include "unwind/core/base/private_names.h"

#ifdef __ASSEMBLER__
/* clang-format off */

/* One object without the CET note turns shadow stacks off for the whole program. */
#include <cet.h>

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

.macro end_function name
  .cfi_endproc
  .size \name, . - \name
.endm

.macro jump_function name, target:vararg
function \name
  _CET_ENDBR
  jmp \target
end_function \name
.endm

/* clang-format on */
#endif
