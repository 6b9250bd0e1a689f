/* What the LLVM layer must know of AArch64. It brings in the public header. */
#pragma once

#include "unwind/arch/aarch64/llvm/include/__libunwind_config.h"

#include "compat/llvm/include/libunwind.h"
#include "compat/unw/layer.h"

/* What unw_get_proc_info calls an FDE, by the numbers of Apple's compact format. */
enum { FORMAT_OF_DWARF = 0x03000000 };

/* uncoil's number for a DWARF one: UNCOIL_REGISTER_COUNT or more if there is none. */
ALWAYS_INLINE uint32_t register_of_number(unw_regnum_t number) {
  return (uint32_t)number <= UNCOIL_PC ? (uint32_t)number : UNCOIL_REGISTER_COUNT;
}

uncoil_registers registers_in_context(const unw_context_t *context);
