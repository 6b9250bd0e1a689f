/* Splits x86-64 machine code into instructions (Intel SDM, volume 2, chapter 2 and appendix A).
   Pure. It refuses the privileged and obsolete ones. */
#pragma once

#include "unwind/core/dwarf/reader.h"

/* Registers have the CPU's numbers here, not DWARF's. */
enum { CPU_RAX = 0, CPU_RDX = 2, CPU_RSP = 4, CPU_RBP = 5, CPU_RDI = 7, CPU_REGISTERS = 16 };
enum { BASE_RIP = CPU_REGISTERS, BASE_NONE };

/* Added to the opcodes of the longer maps. */
enum { MAP_0F = 0x100, MAP_0F38 = 0x200, MAP_0F3A = 0x300, MAP_VECTOR = 0x400 };

/* Opcode 0xff, by `reg`. */
enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4 };

struct instruction {
  uint32_t opcode;
  bool has_operands; /* A ModRM byte, which gives the next six. */
  bool is_memory;
  uint8_t reg;          /* In some opcodes, its low bits choose the operation. */
  uint8_t rm;           /* A register; or for memory, its base. */
  uint8_t index, scale; /* The scale is 0 if there is no index. */
  int32_t displacement;
  uint8_t opcode_register; /* For the opcodes that hold one. */
  bool is_16_bit, is_64_bit;
  int64_t immediate;
};

bool instruction_read(struct reader *code, struct instruction *instruction);
