#include "unwind/throws/pad_values.h"

/* The eight operations of opcodes 0x00 to 0x3d, and of 0x80 to 0x83. */
enum { ADD = 0, SUBTRACT = 5, COMPARE = 7 };
static const struct pad_value unknown = {VALUE_UNKNOWN, 0};

static struct pad_value constant(int64_t number) {
  return (struct pad_value){VALUE_CONSTANT, number};
}

static bool is_at(const struct spilled_value *spilled, const struct instruction *instruction) {
  return instruction->scale == 0 && spilled->base == instruction->rm &&
         spilled->displacement == instruction->displacement;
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
  if (vacant != NULL && instruction->scale == 0 && value.kind != VALUE_CONSTANT &&
      (instruction->rm == CPU_RSP || instruction->rm == CPU_RBP))
    *vacant = (struct spilled_value){instruction->rm, instruction->displacement, value};
}

/* Only the selector decides a jump: a loop's counter must leave both ways open. */
static struct pad_value calculate(struct pad_values *values, unsigned operation,
                                  struct pad_value left, struct pad_value right) {
  const bool is_known = left.kind == VALUE_OF_SELECTOR && right.kind == VALUE_CONSTANT;
  values->knows_flags = is_known && (operation == SUBTRACT || operation == COMPARE);
  values->left = (int32_t)left.number;
  values->right = (int32_t)right.number;
  if (operation == COMPARE)
    return left;
  if (operation == ADD && left.kind == VALUE_CONSTANT && right.kind == VALUE_CONSTANT)
    return constant((int64_t)((uint64_t)left.number + (uint64_t)right.number));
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

static struct pad_value effective_address(const struct pad_values *values,
                                          const struct instruction *instruction, uint64_t next) {
  const struct pad_value index =
      instruction->scale != 0 ? values->registers[instruction->index] : constant(0);
  const struct pad_value base = instruction->rm < CPU_REGISTERS
                                    ? values->registers[instruction->rm]
                                    : constant(instruction->rm == BASE_RIP ? (int64_t)next : 0);
  if ((base.kind != VALUE_CONSTANT && base.kind != VALUE_OF_SELECTOR) ||
      (index.kind != VALUE_CONSTANT && index.kind != VALUE_OF_SELECTOR))
    return unknown;
  return (struct pad_value){index.kind == VALUE_OF_SELECTOR ? index.kind : base.kind,
                            (int64_t)((uint64_t)base.number + (uint64_t)instruction->displacement +
                                      (uint64_t)index.number * instruction->scale)};
}

/* With many handlers, the selector indexes a table of addresses or of offsets. */
static struct pad_value load_rm(const struct pad_values *values, const struct module *module,
                                const struct instruction *instruction) {
  const struct pad_value address =
      instruction->is_memory ? effective_address(values, instruction, 0) : unknown;
  if (address.kind != VALUE_OF_SELECTOR ||
      !module_holds(module, (uint64_t)address.number, sizeof(uint64_t)))
    return read_rm(values, instruction);
  const uint64_t item = load_word((uint64_t)address.number);
  const bool is_address =
      instruction->opcode == 0xff || (instruction->opcode == 0x8b && instruction->is_64_bit);
  return constant(is_address ? (int64_t)item : (int32_t)item);
}

uint64_t pad_values_target(const struct pad_values *values, const struct module *module,
                           const struct instruction *jump) {
  const struct pad_value target = load_rm(values, module, jump);
  return target.kind == VALUE_CONSTANT ? (uint64_t)target.number : 0;
}

/* Moves, and what else leaves the flags alone. */
static bool apply_move(struct pad_values *values, const struct module *module,
                       const struct instruction *instruction, uint64_t next) {
  const uint32_t opcode = instruction->opcode;
  struct pad_value *reg = &values->registers[instruction->reg];
  if (opcode == 0x89)
    write_rm(values, instruction, *reg);
  else if (opcode == 0x8b || opcode == 0x63)
    *reg = load_rm(values, module, instruction);
  else if (opcode == 0x8d)
    *reg = effective_address(values, instruction, next);
  else if (opcode == 0xc7)
    write_rm(values, instruction, constant(instruction->immediate));
  else if ((opcode & ~7U) == 0xb8)
    values->registers[instruction->opcode_register] = constant(instruction->immediate);
  else if ((opcode & ~7U) == 0x90) { /* xchg with %rax */
    const struct pad_value other = values->registers[instruction->opcode_register];
    values->registers[instruction->opcode_register] = values->registers[CPU_RAX];
    values->registers[CPU_RAX] = other;
  } else {
    /* cltq, endbr64, a long nop, vzeroupper */
    return opcode == 0x98 || (opcode & ~1U) == MAP_0F + 0x1e ||
           opcode == MAP_VECTOR + MAP_0F + 0x77;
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

void pad_values_apply(struct pad_values *values, const struct module *module,
                      const struct instruction *instruction, uint64_t next) {
  if (apply_move(values, module, instruction, next) ||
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
