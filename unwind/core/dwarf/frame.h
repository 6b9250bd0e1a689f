/* One frame's registers, by DWARF number. */
#pragma once

#include "uncoil/trace.h"
#include "unwind/core/base/compiler.h"

#define REGISTER_BIT(number) (UINT32_C(1) << (number))

enum {
  CALLEE_SAVED_REGISTERS = REGISTER_BIT(UNCOIL_RBX) | REGISTER_BIT(UNCOIL_RBP) |
                           REGISTER_BIT(UNCOIL_R12) | REGISTER_BIT(UNCOIL_R13) |
                           REGISTER_BIT(UNCOIL_R14) | REGISTER_BIT(UNCOIL_R15),
  POSITION_REGISTERS = REGISTER_BIT(UNCOIL_RSP) | REGISTER_BIT(UNCOIL_RIP),
  /* What a frame knows when it has made an ordinary call. */
  CALL_REGISTERS = CALLEE_SAVED_REGISTERS | POSITION_REGISTERS,
  ALL_REGISTERS = REGISTER_BIT(UNCOIL_REGISTER_COUNT) - 1,
};

static inline bool register_is_known(const uncoil_registers *registers, uint64_t number) {
  return number < UNCOIL_REGISTER_COUNT && (registers->known & REGISTER_BIT(number)) != 0;
}

static inline void registers_clear_unknown(uncoil_registers *registers) {
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (!register_is_known(registers, number))
      registers->value[number] = 0;
}

/* The address whose rules apply. A return address may lie beyond its function, after a call that
   never returns, so the call's last byte stands for it; an interrupted address stands for itself. */
ALWAYS_INLINE uint64_t lookup_address(const uncoil_registers *registers) {
  return registers->value[UNCOIL_RIP] - (registers->interrupted != 0 ? 0 : 1);
}
