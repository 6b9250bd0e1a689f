/* Code with no table whose instructions prove where its caller is. */
#include "unwind/arch/x86_64/code_bytes.h"

#define MOV_RT_SIGRETURN_TO_RAX "\x48\xc7\xc0\x0f\x00\x00\x00"
#define MOV_RT_SIGRETURN_TO_EAX "\xb8\x0f\x00\x00\x00"

bool is_signal_trampoline(const struct memory *code, uint64_t address) {
  return CODE_IS(code, address, MOV_RT_SIGRETURN_TO_RAX SYSCALL) ||
         CODE_IS(code, address, MOV_RT_SIGRETURN_TO_EAX SYSCALL);
}

bool is_in_signal_trampoline(const uncoil_registers *frame, const struct memory *code) {
  const uint64_t ip = frame->value[UNCOIL_RIP];
  return is_signal_trampoline(code, ip) ||
         (frame->interrupted != 0 && CODE_IS(code, ip, SYSCALL) &&
          (is_signal_trampoline(code, ip - (sizeof MOV_RT_SIGRETURN_TO_RAX - 1)) ||
           is_signal_trampoline(code, ip - (sizeof MOV_RT_SIGRETURN_TO_EAX - 1))));
}

bool follows_direct_call(const struct memory *code, uint64_t address) {
  return CODE_IS(code, address - 5, "\xe8");
}

/* glibc's clone and clone3 have no FDE from the system call to the `ret`, since parent and child
   both run it: syscall; test %rax, %rax; jl error; jz child; ret. Gives the offset from the call. */
static bool is_in_clone(const struct memory *memory, uint64_t ip, uint64_t *offset) {
  static const uint8_t instruction_starts[] = {0, 2, 5, 7, 9};
  for (size_t i = 0; i < COUNT_OF(instruction_starts); i++) {
    *offset = instruction_starts[i];
    if (CODE_IS(memory, ip - *offset, SYSCALL "\x48\x85\xc0\x7c") &&
        CODE_IS(memory, ip - *offset + 7, "\x74\x01\xc3"))
      return true;
  }
  return false;
}

uncoil_status caller_of_known_code(const uncoil_registers *frame, const struct memory *code,
                                   const struct memory *stack, struct caller *caller) {
  uint64_t offset;
  if (frame->interrupted == 0 || !is_in_clone(code, frame->value[UNCOIL_RIP], &offset))
    return UNCOIL_NO_TABLE;
  if (offset == 0 || !register_is_known(frame, UNCOIL_RAX) || frame->value[UNCOIL_RAX] != 0)
    return caller_by_stack_top(frame, 0, stack, caller);
  *caller = (struct caller){.registers.known = POSITION_REGISTERS}; /* The new thread's first. */
  return UNCOIL_OK;
}

enum stub_effect {
  EFFECT_NONE,
  EFFECT_SETS_R11,
  EFFECT_PUSHES,
  EFFECT_JUMPS,
  EFFECT_JUMPS_BY_SLOT
};

/* All that the PLTs of bfd, gold, lld and mold are made of. */
static const struct stub_instruction {
  char opcode[5];
  uint8_t opcode_size, size;
  uint8_t effect;
} instructions[] = {
    {"\xff\x25", 2, 6, EFFECT_JUMPS_BY_SLOT},     /* jmp *slot(%rip) */
    {"\xf2\xff\x25", 3, 7, EFFECT_JUMPS_BY_SLOT}, /* bnd jmp *slot(%rip) */
    {"\xe9", 1, 5, EFFECT_JUMPS},                 /* jmp */
    {"\xf2\xe9", 2, 6, EFFECT_JUMPS},             /* bnd jmp */
    {ENDBR64, 4, 4, EFFECT_NONE},
    {"\x41\xbb", 2, 6, EFFECT_SETS_R11}, /* mov $index, %r11d */
    {"\x68", 1, 5, EFFECT_PUSHES},       /* push $index */
    {"\x41\x53", 2, 2, EFFECT_PUSHES},   /* push %r11 */
    {"\xff\x35", 2, 6, EFFECT_PUSHES},   /* push slot(%rip) */
};

static const struct stub_instruction *instruction_at(const struct memory *code, uint64_t ip) {
  uint32_t bytes;
  if (!code->read(code->data, ip, &bytes, sizeof bytes))
    return NULL;
  for (size_t i = 0; i < COUNT_OF(instructions); i++) {
    uint32_t opcode;
    __builtin_memcpy(&opcode, instructions[i].opcode, sizeof opcode);
    if ((bytes & UINT32_MAX >> (sizeof bytes - instructions[i].opcode_size) * CHAR_BIT) == opcode)
      return &instructions[i];
  }
  return NULL;
}

bool run_stub_instruction(const struct memory *code, uncoil_registers *registers) {
  uint64_t *const ip = &registers->value[UNCOIL_RIP];
  const struct stub_instruction *instruction = instruction_at(code, *ip);
  if (instruction == NULL)
    return false;
  *ip += instruction->size;
  if (instruction->effect == EFFECT_SETS_R11)
    registers->known &= ~REGISTER_BIT(UNCOIL_R11);
  if (instruction->effect == EFFECT_PUSHES)
    registers->value[UNCOIL_RSP] -= sizeof(uint64_t);
  if (instruction->effect != EFFECT_JUMPS && instruction->effect != EFFECT_JUMPS_BY_SLOT)
    return true;
  int32_t displacement;
  if (!code->read(code->data, *ip - sizeof displacement, &displacement, sizeof displacement))
    return false;
  *ip += (uint64_t)(int64_t)displacement;
  return instruction->effect == EFFECT_JUMPS || memory_read_word(code, *ip, ip);
}
