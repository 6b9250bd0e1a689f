/* One frame's registers. */
#pragma once

#include "unwind/arch/cpu.h"

#define ALL_REGISTERS (REGISTER_BIT(UNCOIL_REGISTER_COUNT) - 1)
#define POSITION_REGISTERS (REGISTER_BIT(UNCOIL_SP) | REGISTER_BIT(UNCOIL_PC))
/* What a frame knows when it has made an ordinary call. */
#define CALL_REGISTERS (CALLEE_SAVED_REGISTERS | POSITION_REGISTERS)
#define SCRATCH_REGISTERS (ALL_REGISTERS & ~CALL_REGISTERS)

/* Unrolled, so that whatever depends only on `number` is worked out by the compiler. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_REGISTER(number)                                                                  \
  _Pragma("GCC unroll 64") for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
// NOLINTEND(bugprone-macro-parentheses)

ALWAYS_INLINE uint32_t first_register(register_set set) {
  return (uint32_t)__builtin_ctzll(set);
}

static inline bool register_is_known(const uncoil_registers *registers, uint64_t number) {
  return number < UNCOIL_REGISTER_COUNT && (registers->known & REGISTER_BIT(number)) != 0;
}

static inline void registers_clear_unknown(uncoil_registers *registers) {
  registers->known &= ALL_REGISTERS;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (!register_is_known(registers, number))
      registers->value[number] = 0;
}

/* The address whose rules apply. A return address may lie beyond its function, after a call that
   never returns, so the call's last byte stands for it; an interrupted address stands for itself. */
ALWAYS_INLINE uint64_t lookup_address(const uncoil_registers *registers) {
  return registers->value[UNCOIL_PC] - (registers->interrupted != 0 ? 0 : 1);
}
