/* What the nongnu layer must know of x86-64. It brings in the public header. */
#pragma once

#pragma GCC visibility push(default)
#include "unwind/arch/x86_64/libunwind/include/libunwind-cpu.h"
#pragma GCC visibility pop

#include "compat/libunwind/include/libunwind.h"
#include "compat/unw/layer.h"

/* uncoil's number for one of the API's: UNCOIL_REGISTER_COUNT or more if there is none. */
ALWAYS_INLINE uint32_t register_of_number(unw_regnum_t number) {
  return number == UNW_X86_64_CFA ? UNCOIL_RSP : (uint32_t)number;
}

ALWAYS_INLINE bool is_read_only(unw_regnum_t number) {
  return number == UNW_X86_64_CFA;
}

/* The kernel records the code segment, and keeps the floating-point state outside the context.
   A getcontext does neither. */
ALWAYS_INLINE bool is_made_by_kernel(const unw_context_t *context) {
  enum { USER_CODE_SEGMENT = 0x33 };
  return (const void *)context->uc_mcontext.fpregs != &context->__fpregs_mem &&
         (uint16_t)context->uc_mcontext.gregs[REG_CSGSFS] == USER_CODE_SEGMENT;
}
