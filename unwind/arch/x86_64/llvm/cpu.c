/* The parts of LLVM's interface that depend on x86-64 alone. */
#include "compat/llvm/cursor.h"

/* Programs fill in contexts themselves, so the order is LLVM's. context.S has it too. */
uncoil_registers registers_in_context(const unw_context_t *context) {
  static const uint8_t order[UNCOIL_REGISTER_COUNT] = {
      UNCOIL_RAX, UNCOIL_RBX, UNCOIL_RCX, UNCOIL_RDX, UNCOIL_RDI, UNCOIL_RSI,
      UNCOIL_RBP, UNCOIL_RSP, UNCOIL_R8,  UNCOIL_R9,  UNCOIL_R10, UNCOIL_R11,
      UNCOIL_R12, UNCOIL_R13, UNCOIL_R14, UNCOIL_R15, UNCOIL_RIP};
  uncoil_registers registers = {.known = ALL_REGISTERS};
  for (size_t i = 0; i < COUNT_OF(order); i++)
    registers.value[order[i]] = context->data[i];
  return registers;
}

PUBLIC const char *unw_regname(unw_cursor_t *cursor, unw_regnum_t number) {
  static const char names[][6] = {"rsp",  "rip",   "rax",   "rdx",   "rcx",   "rbx",   "rsi",
                                  "rdi",  "rbp",   "rsp",   "r8",    "r9",    "r10",   "r11",
                                  "r12",  "r13",   "r14",   "r15",   "rip",   "xmm0",  "xmm1",
                                  "xmm2", "xmm3",  "xmm4",  "xmm5",  "xmm6",  "xmm7",  "xmm8",
                                  "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"};
  (void)cursor;
  const uint32_t index = (uint32_t)number - (uint32_t)UNW_REG_SP;
  return index < COUNT_OF(names) ? names[index] : "unknown register";
}
ALSO_WITH_UNDERSCORES(unw_regname);

/* No call preserves a floating-point register on x86-64, and the API reads none. */
PUBLIC int unw_is_fpreg(unw_cursor_t *cursor, unw_regnum_t number) {
  (void)cursor, (void)number;
  return 0;
}
ALSO_WITH_UNDERSCORES(unw_is_fpreg);

PUBLIC int unw_get_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t *value) {
  (void)cursor, (void)number, (void)value;
  return UNW_EBADREG;
}
ALSO_WITH_UNDERSCORES(unw_get_fpreg);

PUBLIC int unw_set_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t value) {
  (void)cursor, (void)number, (void)value;
  return UNW_EBADREG;
}
ALSO_WITH_UNDERSCORES(unw_set_fpreg);
