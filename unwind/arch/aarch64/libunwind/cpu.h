/* What the nongnu layer must know of AArch64. It brings in the public header. */
#pragma once

#pragma GCC visibility push(default)
#include "unwind/arch/aarch64/libunwind/include/libunwind-cpu.h"
#pragma GCC visibility pop

#include "compat/libunwind/include/libunwind.h"
#include "compat/unw/layer.h"

/* uncoil's number for one of the API's: UNCOIL_REGISTER_COUNT or more if there is none. The API's
   number for the program counter is also that of x30. */
ALWAYS_INLINE uint32_t register_of_number(unw_regnum_t number) {
  return number == UNW_TDEP_IP                ? UNCOIL_PC
         : (uint32_t)number <= UNW_AARCH64_PC ? (uint32_t)number
                                              : UNCOIL_REGISTER_COUNT;
}

ALWAYS_INLINE bool is_read_only(unw_regnum_t number) {
  (void)number;
  return false;
}

/* The kernel begins with the record of the vectors. So does glibc's getcontext, whose program counter
   is its x30. nongnu's macro leaves whatever was there, but has the registers' address in x0. */
ALWAYS_INLINE bool is_made_by_kernel(const unw_context_t *context) {
  const uint64_t vectors_record = UINT64_C(528) << 32 | 0x46508001;
  const mcontext_t *saved = &context->uc_mcontext;
  return saved->regs[0] != address_of(saved->regs) &&
         load_word(address_of(context) + UCONTEXT_RECORDS) == vectors_record &&
         saved->pc != saved->regs[UNCOIL_X30];
}
