/* Knows machine code by its bytes, in any memory. */
#pragma once

#include "unwind/arch/code.h"

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define SYSCALL "\x0f\x05"

/* Whether the code at `address` begins with the bytes of a string literal. */
#define CODE_IS(memory, address, bytes) code_is(memory, address, bytes, sizeof(bytes) - 1)
bool code_is(const struct memory *memory, uint64_t address, const char *bytes, size_t size);

/* The same at a function's start, where ENDBR64 may come first. */
#define FUNCTION_BEGINS(memory, address, bytes)                                                    \
  (CODE_IS(memory, address, bytes) || CODE_IS(memory, address, ENDBR64 bytes))

/* The DWARF number of the register that an instruction names by three bits and a bit of REX. */
static inline uint8_t dwarf_number(unsigned encoding, bool is_extended) {
  static const uint8_t first_eight[] = {UNCOIL_RAX, UNCOIL_RCX, UNCOIL_RDX, UNCOIL_RBX,
                                        UNCOIL_RSP, UNCOIL_RBP, UNCOIL_RSI, UNCOIL_RDI};
  return is_extended ? (uint8_t)(UNCOIL_R8 + (encoding & 7)) : first_eight[encoding & 7];
}

/* For a frame that has pushed `words` below its return address and changed nothing else. */
uncoil_status caller_by_stack_top(const uncoil_registers *frame, uint64_t words,
                                  const struct memory *stack, struct caller *caller);
