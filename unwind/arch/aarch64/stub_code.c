/* Code with no table whose instructions prove where its caller is. */
#include "unwind/arch/aarch64/code_bytes.h"

bool is_signal_trampoline(const struct memory *code, uint64_t address) {
  return instruction_at(code, address) == 0xd2801168 /* mov x8, #SYS_rt_sigreturn */ &&
         instruction_at(code, address + INSTRUCTION_BYTES) == SVC;
}

bool is_in_signal_trampoline(const uncoil_registers *frame, const struct memory *code) {
  const uint64_t pc = frame->value[UNCOIL_PC];
  return is_signal_trampoline(code, pc) ||
         (frame->interrupted != 0 && is_signal_trampoline(code, pc - INSTRUCTION_BYTES));
}

bool follows_direct_call(const struct memory *code, uint64_t address) {
  return is_direct_call(instruction_at(code, address - INSTRUCTION_BYTES));
}

/* A PLT on its way to the loader, for which it pushes two words. glibc's table there omits them. */
uncoil_status caller_of_known_code(const uncoil_registers *frame, const struct memory *code,
                                   const struct memory *stack, struct caller *caller) {
  enum { MAX_INSTRUCTIONS = 8, AFTER_PUSH = 4, PUSHED_BYTES = 16 };
  const uint32_t push = 0xa9bf7bf0; /* stp x16, x30, [sp, #-16]! */
  (void)stack;
  uncoil_registers ahead = *frame;
  for (int count = 0; frame->interrupted != 0 && count < MAX_INSTRUCTIONS; count++) {
    const uint64_t pc = ahead.value[UNCOIL_PC];
    if (instruction_at(code, pc) == push)
      return caller_by_link(frame, 0, UNCOIL_FOUND_BY_TABLE, caller);
    if (instruction_at(code, pc) == BR_X17 &&
        instruction_at(code, pc - (uint64_t)AFTER_PUSH * INSTRUCTION_BYTES) == push)
      return caller_by_link(frame, PUSHED_BYTES, UNCOIL_FOUND_BY_TABLE, caller);
    if (!run_stub_instruction(code, &ahead))
      break;
  }
  return UNCOIL_NO_TABLE;
}

/* PLTs, and the veneers that lengthen a call, work in x16 and x17 alone. */
bool run_stub_instruction(const struct memory *code, uncoil_registers *registers) {
  uint64_t *const value = registers->value;
  const uint64_t pc = value[UNCOIL_PC];
  const uint32_t instruction = instruction_at(code, pc);
  const uint32_t to = bits_of(instruction, 0, 5), from = bits_of(instruction, 5, 5);
  value[UNCOIL_PC] =
      is_direct_jump(instruction) ? branch_target(instruction, pc) : pc + INSTRUCTION_BYTES;
  if (is_direct_jump(instruction) || instruction == BTI_C || instruction == NOP)
    return true;
  if (instruction == 0xd503219f /* autia1716 */) {
    value[UNCOIL_X17] = without_signature(value[UNCOIL_X17]);
    return true;
  }
  if (is_stub_page(instruction)) {
    value[to] = page_of_adrp(instruction, pc);
    registers->known |= REGISTER_BIT(to);
    return true;
  }
  if (!register_is_known(registers, from))
    return false;
  if ((instruction & 0xffffffdf) == 0xd61f0200 /* br */) {
    value[UNCOIL_PC] = value[from];
    return true;
  }
  registers->known |= REGISTER_BIT(to);
  if (is_stub_load(instruction))
    return memory_read_word(code, value[from] + offset_of_load(instruction), &value[to]);
  value[to] = value[from] + bits_of(instruction, 10, 12);
  return (instruction & 0xffc003de) == 0x91000210; /* add */
}
