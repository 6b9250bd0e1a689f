/* For the two layers' unw_getcontext. */
#pragma once

/* clang-format off */
#ifdef __ASSEMBLER__

/* Stores the caller's x0 to x30, sp and pc from `offset` in the context at x0. Spoils x1. */
.macro store_general_registers offset
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
  str x\number, [x0, \offset + \number*8]
  .endr
  mov x1, sp
  stp x1, x30, [x0, \offset + 31*8]
.endm

#endif
    /* clang-format on */
