/* The parts of LLVM's interface that depend on AArch64 alone. */
#include "compat/llvm/cursor.h"
#include "unwind/arch/aarch64/unw/names.h"

/* Programs fill in contexts themselves, so the order is LLVM's: x0 to x30, sp, pc, the sign state, and
   d0 to d31. context.S has it too. */
uncoil_registers registers_in_context(const unw_context_t *context) {
  enum { D8_IN_CONTEXT = UNCOIL_PC + 2 + 8 };
  uncoil_registers registers = {.known = ALL_REGISTERS};
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    registers.value[number] =
        context->data[number <= UNCOIL_PC ? number : number - UNCOIL_D8 + D8_IN_CONTEXT];
  return registers;
}

PUBLIC const char *unw_regname(unw_cursor_t *cursor, unw_regnum_t number) {
  static const char names[][4] = {"sp",
                                  "pc",
                                  NAMES_TO_28("x"),
                                  "fp",
                                  "lr",
                                  "sp",
                                  "pc",
                                  [UNW_AARCH64_V0 - UNW_REG_SP] = NAMES_TO_28("d"),
                                  "d29",
                                  "d30",
                                  "d31"};
  (void)cursor;
  const uint32_t index = (uint32_t)number - (uint32_t)UNW_REG_SP;
  return index < COUNT_OF(names) && names[index][0] != '\0' ? names[index] : "unknown register";
}
ALSO_WITH_UNDERSCORES(unw_regname);

PUBLIC int unw_is_fpreg(unw_cursor_t *cursor, unw_regnum_t number) {
  (void)cursor;
  return number >= UNW_AARCH64_V0 && number <= UNW_AARCH64_V31;
}
ALSO_WITH_UNDERSCORES(unw_is_fpreg);

/* Null unless it is one that a call preserves. */
static uint64_t *float_in(unw_cursor_t *cursor, unw_regnum_t number) {
  return number >= UNW_AARCH64_V8 && number <= UNW_AARCH64_V15
             ? &frame_of(cursor)->value[register_of_column((uint64_t)number)]
             : NULL;
}

PUBLIC int unw_get_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t *value) {
  const uint64_t *place = float_in(cursor, number);
  if (place == NULL)
    return UNW_EBADREG;
  __builtin_memcpy(value, place, sizeof *value);
  return UNW_ESUCCESS;
}
ALSO_WITH_UNDERSCORES(unw_get_fpreg);

PUBLIC int unw_set_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t value) {
  uint64_t *place = float_in(cursor, number);
  if (place == NULL)
    return UNW_EBADREG;
  __builtin_memcpy(place, &value, sizeof value);
  return UNW_ESUCCESS;
}
ALSO_WITH_UNDERSCORES(unw_set_fpreg);
