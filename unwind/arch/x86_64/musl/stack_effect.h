/* What one instruction does to the stack and to the flow of control. */
#pragma once

#include "unwind/arch/x86_64/code_bytes.h"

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
