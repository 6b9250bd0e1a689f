/* The registers of AArch64 (AAPCS64 6.1, and "DWARF for the Arm 64-bit Architecture" 4.1). */
#pragma once

#include <sys/auxv.h>

/* x19 to x30, and d8 to d15. A call does change x30, but tables restore it like the others. */
#define CALLEE_SAVED_REGISTERS (UINT64_C(0xfff) << UNCOIL_X19 | UINT64_C(0xff) << UNCOIL_D8)

enum {
  RETURN_REGISTER = UNCOIL_X30,
  PAD_EXCEPTION_REGISTER = UNCOIL_X0,
  PAD_SELECTOR_REGISTER = UNCOIL_X1,
  RED_ZONE_BYTES = 0,
  CONTEXT_COLUMNS = 98,
  INSTRUCTION_ALIGNMENT = 4,
  ELF_MACHINE = 183,
  HAS_PSABI_CFA = false,
  FRAME_LINK_IS_AT_TOP = false,
  SIGNS_RETURN_ADDRESSES = true,
};

enum { COLUMN_SIGN_STATE = 34, COLUMN_VG = 46, COLUMN_D8 = 72, SAVED_FLOATS = 8 };

ALWAYS_INLINE uint64_t register_of_column(uint64_t column) {
  return column <= UNCOIL_PC                 ? column
         : column - COLUMN_D8 < SAVED_FLOATS ? column - COLUMN_D8 + UNCOIL_D8
         : column == COLUMN_SIGN_STATE       ? SIGN_STATE_REGISTER
                                             : UNCOIL_REGISTER_COUNT;
}

ALWAYS_INLINE uint32_t column_of_register(uint32_t number) {
  return number <= UNCOIL_PC ? number : number - UNCOIL_D8 + COLUMN_D8;
}

ALWAYS_INLINE const uint64_t *registers_in_columns(const uint64_t *columns, uint64_t *spare) {
#pragma GCC unroll 64
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (number <= UNCOIL_X3 || (number >= UNCOIL_X19 && number != UNCOIL_PC))
      spare[number] = columns[column_of_register(number)];
  return spare;
}

/* VG is the length of an SVE vector in words, by which frames that hold such vectors are measured. */
ALWAYS_INLINE uint64_t value_of_fixed_column(uint64_t column) {
  enum { HAS_SVE = 1 << 22 };
  if (column != COLUMN_VG || (getauxval(AT_HWCAP) & HAS_SVE) == 0)
    return 0;
  register uint64_t words __asm__("x0");
  __asm__ volatile(".inst 0x04e0e3e0" : "=r"(words)); /* cntd x0 */
  return words;
}

/* ---- Signed return addresses. A CPU that cannot sign runs these instructions as no-ops. */

/* B is for the second key. G, for a frame that tags its memory, asks nothing of libgcc or of us. */
enum { MARK_SECOND_KEY = 1, MARK_TAGGED = 2 };

ALWAYS_INLINE uint8_t mark_of_letter(uint8_t letter) {
  return letter == 'B' ? MARK_SECOND_KEY : letter == 'G' ? MARK_TAGGED : 0;
}

ALWAYS_INLINE uint64_t without_signature(uint64_t address) {
  register uint64_t x30 __asm__("x30") = address;
  __asm__("hint #7" : "+r"(x30)); /* xpaclri */
  return x30;
}

ALWAYS_INLINE uint64_t authenticated(uint64_t address, uint64_t cfa, uint8_t marks) {
  register uint64_t x17 __asm__("x17") = address;
  register uint64_t x16 __asm__("x16") = cfa;
  /* Volatile, since it may trap, and so must not run ahead of the test for a signature. */
  if ((marks & MARK_SECOND_KEY) != 0)
    __asm__ volatile("hint #14" : "+r"(x17) : "r"(x16)); /* autib1716 */
  else
    __asm__ volatile("hint #12" : "+r"(x17) : "r"(x16)); /* autia1716 */
  return x17;
}
