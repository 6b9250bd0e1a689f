/* The registers of x86-64. Include <uncoil/trace.h> rather than this. */
#ifndef UNCOIL_X86_64_H
#define UNCOIL_X86_64_H

#include <stdint.h>

/* The psABI's DWARF register numbers. */
typedef enum uncoil_register {
  UNCOIL_RAX,
  UNCOIL_RDX,
  UNCOIL_RCX,
  UNCOIL_RBX,
  UNCOIL_RSI,
  UNCOIL_RDI,
  UNCOIL_RBP,
  UNCOIL_RSP,
  UNCOIL_R8,
  UNCOIL_R9,
  UNCOIL_R10,
  UNCOIL_R11,
  UNCOIL_R12,
  UNCOIL_R13,
  UNCOIL_R14,
  UNCOIL_R15,
  UNCOIL_RIP,
  UNCOIL_REGISTER_COUNT,
  UNCOIL_PC = UNCOIL_RIP, /* The program counter, the stack pointer and the frame pointer. */
  UNCOIL_SP = UNCOIL_RSP,
  UNCOIL_FP = UNCOIL_RBP
} uncoil_register;

/* One frame's registers. The layout is final. */
typedef struct uncoil_registers {
  uint64_t value[UNCOIL_REGISTER_COUNT];
  uint32_t known;       /* Bit N says that value[N] holds. */
  uint32_t interrupted; /* 1 if PC is an interrupted instruction, 0 if it is a return address. */
} uncoil_registers;

#define UNCOIL_CURSOR_WORDS 64

#endif
