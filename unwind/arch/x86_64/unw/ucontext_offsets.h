/* For assembly. */
#pragma once

#ifdef __ASSEMBLER__
/* clang-format off */

/* Offsets in a ucontext_t, which the kernel's ABI fixes, and in its floating-point state. */
  .set at_r8, 40
  .set at_r9, 48
  .set at_r10, 56
  .set at_r11, 64
  .set at_r12, 72
  .set at_r13, 80
  .set at_r14, 88
  .set at_r15, 96
  .set at_rdi, 104
  .set at_rsi, 112
  .set at_rbp, 120
  .set at_rbx, 128
  .set at_rdx, 136
  .set at_rax, 144
  .set at_rcx, 152
  .set at_rsp, 160
  .set at_rip, 168
  .set at_segments, 184
  .set at_float_pointer, 224
  .set at_float_state, 424
  .set at_mxcsr, 24

#define ALL_BUT_RSP rax, rbx, rcx, rdx, rsi, rbp, r8, r9, r10, r11, r12, r13, r14, r15, rdi

/* clang-format on */
#endif
