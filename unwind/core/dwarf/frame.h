/* One frame's registers, by DWARF number. */
#pragma once

#include "unwind/core/base/compiler.h"
#include "unwind/include/uncoil/trace.h"

#define REGISTER_BIT(number) (UINT32_C(1) << (number))

enum {
  CALLEE_SAVED_REGISTERS = REGISTER_BIT(UNCOIL_RBX) | REGISTER_BIT(UNCOIL_RBP) |
                           REGISTER_BIT(UNCOIL_R12) | REGISTER_BIT(UNCOIL_R13) |
                           REGISTER_BIT(UNCOIL_R14) | REGISTER_BIT(UNCOIL_R15),
  POSITION_REGISTERS = REGISTER_BIT(UNCOIL_RSP) | REGISTER_BIT(UNCOIL_RIP),
  /* What a frame knows when it has made an ordinary call. */
  CALL_REGISTERS = CALLEE_SAVED_REGISTERS | POSITION_REGISTERS,
  ALL_REGISTERS = REGISTER_BIT(UNCOIL_REGISTER_COUNT) - 1,
  SCRATCH_REGISTERS = ALL_REGISTERS & ~CALL_REGISTERS,
  /* A scratch register with no rule is lost, by the calling convention. But hand-written code keeps
     its CFA in one across local calls, and libgcc lets it. So the value is carried on for rules to
     use, marked in `known` by its bit shifted this far. Users are never shown those bits. */
  CARRIED_SHIFT = 20,
};

static inline bool register_is_known(const uncoil_registers *registers, uint64_t number) {
  return number < UNCOIL_REGISTER_COUNT && (registers->known & REGISTER_BIT(number)) != 0;
}

/* Known, or carried. */
static inline bool register_has_value(const uncoil_registers *registers, uint64_t number) {
  return number < UNCOIL_REGISTER_COUNT &&
         ((registers->known | registers->known >> CARRIED_SHIFT) & REGISTER_BIT(number)) != 0;
}

/* The carried bits for the caller of a frame that has no rule for any scratch register. */
static inline uint32_t carried_on(const uncoil_registers *frame) {
  return ((frame->known | frame->known >> CARRIED_SHIFT) & SCRATCH_REGISTERS) << CARRIED_SHIFT;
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
  return registers->value[UNCOIL_RIP] - (registers->interrupted != 0 ? 0 : 1);
}
