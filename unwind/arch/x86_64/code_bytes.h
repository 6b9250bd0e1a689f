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

/* For a frame that has pushed `words` below its return address and changed nothing else. */
uncoil_status caller_by_stack_top(const uncoil_registers *frame, uint64_t words,
                                  const struct memory *stack, struct caller *caller);
