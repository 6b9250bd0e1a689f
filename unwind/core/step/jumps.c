#include "unwind/core/step/jumps.h"

#include "unwind/core/step/code_bytes.h"

/* A call by way of two PLTs and the lazy resolver takes about a dozen. */
enum { MAX_INSTRUCTIONS = 20 };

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

static const struct stub_instruction *instruction_at(const struct memory *memory, uint64_t ip) {
  uint32_t code;
  if (!memory->read(memory->data, ip, &code, sizeof code))
    return NULL;
  for (size_t i = 0; i < COUNT_OF(instructions); i++) {
    uint32_t opcode;
    __builtin_memcpy(&opcode, instructions[i].opcode, sizeof opcode);
    if ((code & UINT32_MAX >> (sizeof code - instructions[i].opcode_size) * CHAR_BIT) == opcode)
      return &instructions[i];
  }
  return NULL;
}

/* Runs one instruction, but stores nothing. False if it is no stub's. */
static bool run_instruction(const struct memory *memory, uncoil_registers *registers) {
  uint64_t *const ip = &registers->value[UNCOIL_RIP];
  const struct stub_instruction *instruction = instruction_at(memory, *ip);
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
  if (!memory->read(memory->data, *ip - sizeof displacement, &displacement, sizeof displacement))
    return false;
  *ip += (uint64_t)(int64_t)displacement;
  return instruction->effect == EFFECT_JUMPS || memory_read_word(memory, *ip, ip);
}

uncoil_status caller_of_jump(const uncoil_registers *frame, const struct program_code *code,
                             const struct memory *stack, struct caller *caller) {
  if (frame->interrupted == 0)
    return UNCOIL_NO_TABLE; /* Stubs make no calls. */
  uncoil_registers ahead = *frame;
  struct fde fde;
  int count = 0;
  do
    if (count++ == MAX_INSTRUCTIONS || !run_instruction(&code->memory, &ahead))
      return UNCOIL_NO_TABLE;
  while (code->find_fde(code, ahead.value[UNCOIL_RIP], &fde) != UNCOIL_OK);
  /* In the middle of a function there may be cleanups, which a throw from here would not run. */
  if (fde.lsda != 0 && ahead.value[UNCOIL_RIP] != fde.start)
    return UNCOIL_NO_TABLE;
  const uncoil_status status = caller_by_table(&fde, &ahead, stack, caller);
  /* A push and a jump can stand for a call, and then the return address is yet to be stored. */
  const bool used_a_push = caller->return_slot >= ahead.value[UNCOIL_RSP] &&
                           caller->return_slot < frame->value[UNCOIL_RSP];
  if (status == UNCOIL_OK && !used_a_push)
    return UNCOIL_OK;
  caller->cfa = 0;
  return UNCOIL_NO_TABLE;
}
