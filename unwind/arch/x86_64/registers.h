/* The registers of x86-64 (psABI 3.2 and 6.2.5). Their numbers are their DWARF columns. */
#pragma once

enum {
  CALLEE_SAVED_REGISTERS = 1 << UNCOIL_RBX | 1 << UNCOIL_RBP | 1 << UNCOIL_R12 | 1 << UNCOIL_R13 |
                           1 << UNCOIL_R14 | 1 << UNCOIL_R15,
  RETURN_REGISTER = UNCOIL_RIP,
  PAD_EXCEPTION_REGISTER = UNCOIL_RAX,
  PAD_SELECTOR_REGISTER = UNCOIL_RDX,
  RED_ZONE_BYTES = 128,
  CONTEXT_COLUMNS = 18,
  INSTRUCTION_ALIGNMENT = 1,
  ELF_MACHINE = 62,
  HAS_PSABI_CFA = true,
  FRAME_LINK_IS_AT_TOP = true,
  SIGNS_RETURN_ADDRESSES = false,
};

ALWAYS_INLINE uint64_t register_of_column(uint64_t column) {
  return column;
}

ALWAYS_INLINE uint32_t column_of_register(uint32_t number) {
  return number;
}

// NOLINTNEXTLINE(readability-non-const-parameter): other CPUs write there.
ALWAYS_INLINE const uint64_t *registers_in_columns(const uint64_t *columns, uint64_t *spare) {
  (void)spare;
  return columns;
}

ALWAYS_INLINE uint64_t value_of_fixed_column(uint64_t column) {
  (void)column;
  return 0;
}

ALWAYS_INLINE uint8_t mark_of_letter(uint8_t letter) {
  (void)letter;
  return 0;
}

ALWAYS_INLINE uint64_t without_signature(uint64_t address) {
  return address;
}

ALWAYS_INLINE uint64_t authenticated(uint64_t address, uint64_t cfa, uint8_t marks) {
  (void)cfa, (void)marks;
  return address;
}
