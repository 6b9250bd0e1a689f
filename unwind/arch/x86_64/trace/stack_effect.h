/* What one instruction does to the stack and to the flow of control. */
#pragma once

#include "unwind/arch/code.h"

struct stack_effect {
  enum {
    DOES_UNKNOWN, /* It traps, jumps we cannot tell where, or sets %rsp in some other way. */
    DOES_ADD,     /* Adds `operand` to %rsp. For most instructions that is 0. */
    DOES_PUSH, /* Of the register whose DWARF number is `operand`; UNCOIL_RIP for anything else. */
    DOES_POP,
    DOES_RETURN,
    DOES_CALL, /* These three go to `operand`. For a call it is 0 if that is not known. */
    DOES_JUMP,
    DOES_BRANCH
  } does;
  uint32_t size;
  uint64_t operand;
};

/* Knows the general and SSE instructions, which are all that a C library is usually compiled to. */
struct stack_effect stack_effect_at(const struct memory *code, uint64_t address);

/* The DWARF number of the register that an instruction names by three bits and a bit of REX. */
static inline uint8_t dwarf_number(unsigned encoding, bool is_extended) {
  static const uint8_t first_eight[] = {UNCOIL_RAX, UNCOIL_RCX, UNCOIL_RDX, UNCOIL_RBX,
                                        UNCOIL_RSP, UNCOIL_RBP, UNCOIL_RSI, UNCOIL_RDI};
  return is_extended ? (uint8_t)(UNCOIL_R8 + (encoding & 7)) : first_eight[encoding & 7];
}
