/* Relocations and PLT stubs. */
#include <string.h>

#include "unwind/arch/aarch64/code_bytes.h"
#include "unwind/arch/tools.h"

struct data_relocation data_relocation_of(uint32_t type) {
  const bool is_wide = type == R_AARCH64_ABS64 || type == R_AARCH64_PREL64;
  const bool is_narrow = type == R_AARCH64_ABS32 || type == R_AARCH64_PREL32;
  return (struct data_relocation){is_wide     ? 8
                                  : is_narrow ? 4
                                              : 0,
                                  type == R_AARCH64_PREL32 || type == R_AARCH64_PREL64};
}

/* [bti c;] adrp; ldr; add; [autia1716;] br; [nop]. With either option it is six instructions long. */
struct plt_stub plt_stub_at(const uint8_t *code, size_t size, uint64_t address) {
  uint32_t words[6] = {0};
  memcpy(words, code, size < sizeof words ? size : sizeof words);
  const size_t at = words[0] == BTI_C;
  if (!is_stub_page(words[at]) || !is_stub_load(words[at + 1]))
    return (struct plt_stub){INSTRUCTION_BYTES, 0};
  return (struct plt_stub){words[3] == BR_X17 ? 4 * sizeof *words : sizeof words,
                           page_of_adrp(words[at], address + at * INSTRUCTION_BYTES) +
                               offset_of_load(words[at + 1])};
}
