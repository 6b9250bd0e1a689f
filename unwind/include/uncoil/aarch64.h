/* The registers of AArch64. Include <uncoil/trace.h> rather than this. */
#ifndef UNCOIL_AARCH64_H
#define UNCOIL_AARCH64_H

#include <stdint.h>

/* As far as UNCOIL_PC these are the DWARF register numbers. */
typedef enum uncoil_register {
  UNCOIL_X0,
  UNCOIL_X1,
  UNCOIL_X2,
  UNCOIL_X3,
  UNCOIL_X4,
  UNCOIL_X5,
  UNCOIL_X6,
  UNCOIL_X7,
  UNCOIL_X8,
  UNCOIL_X9,
  UNCOIL_X10,
  UNCOIL_X11,
  UNCOIL_X12,
  UNCOIL_X13,
  UNCOIL_X14,
  UNCOIL_X15,
  UNCOIL_X16,
  UNCOIL_X17,
  UNCOIL_X18,
  UNCOIL_X19,
  UNCOIL_X20,
  UNCOIL_X21,
  UNCOIL_X22,
  UNCOIL_X23,
  UNCOIL_X24,
  UNCOIL_X25,
  UNCOIL_X26,
  UNCOIL_X27,
  UNCOIL_X28,
  UNCOIL_X29,
  UNCOIL_X30, /* The link register. Unlike UNCOIL_PC, it may carry a signature. */
  UNCOIL_SP,
  UNCOIL_PC,
  UNCOIL_D8, /* The low halves of v8 to v15, which a call preserves. */
  UNCOIL_D9,
  UNCOIL_D10,
  UNCOIL_D11,
  UNCOIL_D12,
  UNCOIL_D13,
  UNCOIL_D14,
  UNCOIL_D15,
  UNCOIL_REGISTER_COUNT,
  UNCOIL_FP = UNCOIL_X29
} uncoil_register;

/* One frame's registers. The layout is final. */
typedef struct uncoil_registers {
  uint64_t value[UNCOIL_REGISTER_COUNT];
  uint64_t known;       /* Bit N says that value[N] holds. */
  uint32_t interrupted; /* 1 if PC is an interrupted instruction, 0 if it is a return address. */
} uncoil_registers;

#define UNCOIL_CURSOR_WORDS 96

#endif
