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

uncoil_status caller_by_link(const uncoil_registers *frame, uint64_t pushed,
                             uncoil_found_by found_by, struct caller *caller) {
  if (!register_is_known(frame, UNCOIL_X30))
    return UNCOIL_NO_TABLE;
  *caller = (struct caller){
      .registers = *frame, .cfa = frame->value[UNCOIL_SP] + pushed, .found_by = found_by};
  caller->registers.known &= CALL_REGISTERS;
  caller->registers.interrupted = 0;
  registers_clear_unknown(&caller->registers);
  caller->registers.value[UNCOIL_SP] = caller->cfa;
  caller->registers.value[UNCOIL_PC] = without_signature(frame->value[UNCOIL_X30]);
  return UNCOIL_OK;
}
