#include "unwind/throws/pad_values.h"

/* The eight operations of opcodes 0x00 to 0x3d, and of 0x80 to 0x83. */
enum { ADD = 0, SUBTRACT = 5, COMPARE = 7 };
static const struct pad_value unknown = {VALUE_UNKNOWN, 0};

static struct pad_value constant(int64_t number) {
  return (struct pad_value){VALUE_CONSTANT, (int32_t)number};
}

static bool is_at(const struct spilled_value *spilled, const struct instruction *instruction) {
  return spilled->base == instruction->rm && spilled->displacement == instruction->displacement;
}

static struct pad_value read_rm(const struct pad_values *values,
                                const struct instruction *instruction) {
  if (!instruction->is_memory)
    return values->registers[instruction->rm];
  for (size_t i = 0; i < COUNT_OF(values->spilled); i++)
    if (is_at(&values->spilled[i], instruction) && values->spilled[i].value.kind != VALUE_UNKNOWN)
      return values->spilled[i].value;
  return unknown;
}

static void write_rm(struct pad_values *values, const struct instruction *instruction,
                     struct pad_value value) {
  if (!instruction->is_memory) {
    values->registers[instruction->rm] = value;
    return;
  }
  struct spilled_value *vacant = NULL;
  for (size_t i = 0; i < COUNT_OF(values->spilled); i++) {
    if (is_at(&values->spilled[i], instruction))
      values->spilled[i].value = unknown;
    if (values->spilled[i].value.kind == VALUE_UNKNOWN)
      vacant = &values->spilled[i];
  }
  if (vacant != NULL && value.kind != VALUE_CONSTANT &&
      (instruction->rm == CPU_RSP || instruction->rm == CPU_RBP))
    *vacant = (struct spilled_value){instruction->rm, instruction->displacement, value};
}

/* Only the selector decides a jump: a loop's counter must leave both ways open. */
static struct pad_value calculate(struct pad_values *values, unsigned operation,
                                  struct pad_value left, struct pad_value right) {
  const bool is_known = left.kind == VALUE_OF_SELECTOR && right.kind == VALUE_CONSTANT;
  values->knows_flags = is_known && (operation == SUBTRACT || operation == COMPARE);
  values->left = left.number;
  values->right = right.number;
  if (operation == COMPARE)
    return left;
  if (!is_known || (operation != SUBTRACT && operation != ADD))
    return unknown;
  const uint32_t change = operation == ADD ? (uint32_t)right.number : -(uint32_t)right.number;
  return (struct pad_value){VALUE_OF_SELECTOR, (int32_t)((uint32_t)left.number + change)};
}

static void forget_operands(struct pad_values *values, const struct instruction *instruction) {
  const uint32_t opcode = instruction->opcode;
  const bool is_group = opcode >= 0xc0 && opcode <= 0xff;
  const bool only_loads = opcode == 0x63 || opcode == 0x8a || (opcode & ~9U) == MAP_0F + 0xb6;
  if (!is_group && opcode != 0x80 && opcode != 0x88)
    values->registers[instruction->reg] = unknown;
  if (!only_loads)
    write_rm(values, instruction, unknown);
  if (opcode == 0xf6 || opcode == 0xf7 || (opcode & ~1U) == MAP_0F + 0xb0) /* mul, div, cmpxchg */
    values->registers[CPU_RAX] = values->registers[CPU_RDX] = unknown;
}

static bool only_sets_flags(const struct instruction *instruction) {
  const uint32_t opcode = instruction->opcode, operation = instruction->reg % 8U;
  return (opcode >= 0x38 && opcode <= 0x3d) || (opcode & ~1U) == 0x84 || (opcode & ~1U) == 0xa8 ||
         ((opcode & ~3U) == 0x80 && operation == COMPARE) ||
         ((opcode & ~1U) == 0xf6 && operation == 0);
}

/* Moves, and what else leaves the flags alone. */
static bool apply_move(struct pad_values *values, const struct instruction *instruction) {
  const uint32_t opcode = instruction->opcode;
  struct pad_value *reg = &values->registers[instruction->reg];
  if (opcode == 0x89)
    write_rm(values, instruction, *reg);
  else if (opcode == 0x8b || opcode == 0x63)
    *reg = read_rm(values, instruction);
  else if (opcode == 0x8d)
    *reg = unknown;
  else if (opcode == 0xc7)
    write_rm(values, instruction, constant(instruction->immediate));
  else if ((opcode & ~7U) == 0xb8)
    values->registers[instruction->opcode_register] = constant(instruction->immediate);
  else if ((opcode & ~7U) == 0x90) { /* xchg with %rax */
    const struct pad_value other = values->registers[instruction->opcode_register];
    values->registers[instruction->opcode_register] = values->registers[CPU_RAX];
    values->registers[CPU_RAX] = other;
  } else {
    return (opcode & ~1U) == MAP_0F + 0x1e || opcode == MAP_VECTOR + MAP_0F + 0x77;
  }
  return true;
}

static bool apply_arithmetic(struct pad_values *values, const struct instruction *instruction) {
  const uint32_t opcode = instruction->opcode;
  struct pad_value *reg = &values->registers[instruction->reg], *rax = &values->registers[CPU_RAX];
  const struct pad_value rm = read_rm(values, instruction);
  const struct pad_value immediate = constant(instruction->immediate);
  if (opcode < 0x40 && opcode % 8 == 1)
    write_rm(values, instruction, calculate(values, opcode / 8, rm, *reg));
  else if (opcode < 0x40 && opcode % 8 == 3)
    *reg = calculate(values, opcode / 8, *reg, rm);
  else if (opcode < 0x40 && opcode % 8 == 5)
    *rax = calculate(values, opcode / 8, *rax, immediate);
  else if (opcode == 0x81 || opcode == 0x83)
    write_rm(values, instruction, calculate(values, instruction->reg % 8U, rm, immediate));
  else if (opcode == 0xff && instruction->reg % 8 == 1) /* dec */
    write_rm(values, instruction, calculate(values, SUBTRACT, rm, constant(1)));
  else if (opcode == 0x85 && !instruction->is_memory && instruction->reg == instruction->rm)
    calculate(values, COMPARE, rm, constant(0));
  else
    return false;
  return true;
}

void pad_values_apply(struct pad_values *values, const struct instruction *instruction) {
  if (apply_move(values, instruction) ||
      (!instruction->is_16_bit && apply_arithmetic(values, instruction)))
    return;
  values->knows_flags = false;
  if (only_sets_flags(instruction))
    return;
  if (instruction->has_operands)
    forget_operands(values, instruction);
  else if ((instruction->opcode & ~7U) == 0xb0)
    values->registers[instruction->opcode_register] = unknown;
  else
    *values = (struct pad_values){0};
}

void pad_values_after_call(struct pad_values *values) {
  enum { PRESERVED = 0xf038 }; /* %rbx, %rsp, %rbp, and %r12 to %r15 */
  for (unsigned i = 0; i < CPU_REGISTERS; i++)
    if ((PRESERVED >> i & 1) == 0)
      values->registers[i] = unknown;
  values->knows_flags = false;
}

bool pad_values_decide(const struct pad_values *values, uint32_t opcode, bool *is_taken) {
  enum { BELOW = 1, EQUAL, BELOW_OR_EQUAL, LESS = 6, LESS_OR_EQUAL };
  const int32_t left = values->left, right = values->right;
  const uint32_t condition = opcode % 16 / 2;
  const bool holds[8] = {[BELOW] = (uint32_t)left < (uint32_t)right,
                         [EQUAL] = left == right,
                         [BELOW_OR_EQUAL] = (uint32_t)left <= (uint32_t)right,
                         [LESS] = left < right,
                         [LESS_OR_EQUAL] = left <= right};
  *is_taken = holds[condition] != (opcode % 2 != 0);
  return values->knows_flags && condition >= BELOW &&
         (condition <= BELOW_OR_EQUAL || condition >= LESS);
}
