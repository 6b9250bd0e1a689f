#include "unwind/arch/aarch64/code_bytes.h"

uint32_t instruction_at(const struct memory *code, uint64_t address) {
  uint32_t instruction;
  return address % INSTRUCTION_BYTES == 0 &&
                 code->read(code->data, address, &instruction, sizeof instruction)
             ? instruction
             : 0;
}

uint64_t after_entry_mark(const struct memory *code, uint64_t address) {
  const uint32_t first = instruction_at(code, address);
  return first == BTI_C || first == NOP ? address + INSTRUCTION_BYTES : address;
}

bool code_starts_fiber(const struct memory *code, uint64_t address) {
  /* glibc's __startcontext: mov x0, x19; cbnz x0 */
  address = after_entry_mark(code, address);
  return instruction_at(code, address) == 0xaa1303e0 &&
         (instruction_at(code, address + INSTRUCTION_BYTES) & 0xff00001f) == 0xb5000000;
}
