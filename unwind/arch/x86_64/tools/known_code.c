/* Code that is known by its bytes. */
#include "unwind/arch/tools.h"
#include "unwind/arch/x86_64/code_bytes.h"

enum { INT3 = 0xcc, CALL_BYTES = 5, LONGEST_LOADER_START = 256 };

bool is_breakpoint_byte(uint8_t byte, uint64_t address) {
  (void)address;
  return byte == INT3;
}

bool code_is_padding(const struct memory *code, uint64_t address) {
  return CODE_IS(code, address, "\xcc");
}

bool code_ends_call(const struct memory *code, uint64_t address) {
  return CODE_IS(code, address + 1 - CALL_BYTES, "\xe8");
}

/* glibc's entry code runs straight from `mov %rsp, %rdi; call` to `jmp *%r12`, which enters
   the program. It calls the libraries' constructors on the way. */
bool code_starts_loader(const struct memory *code, uint64_t entry, uint64_t address) {
  if (address - entry >= LONGEST_LOADER_START || !FUNCTION_BEGINS(code, entry, "\x48\x89\xe7\xe8"))
    return false;
  for (uint64_t at = entry; at < entry + LONGEST_LOADER_START; at++)
    if (CODE_IS(code, at, "\x41\xff\xe4"))
      return address <= at;
  return false;
}
