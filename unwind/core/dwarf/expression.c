#include "unwind/core/dwarf/expression.h"

/* Like the reader's, the machine's first error sticks, and later operations are harmless. */
struct machine {
  const struct frame_view *view;
  const uint8_t *start;
  struct reader code;
  uncoil_status status;
  uint32_t depth;
  uint64_t stack[MAX_EXPRESSION_DEPTH];
};

static uint64_t fail(struct machine *machine, uncoil_status status) {
  if (machine->status == UNCOIL_OK)
    machine->status = machine->code.failed ? UNCOIL_BAD_EXPRESSION : status;
  return 0;
}

static void push(struct machine *machine, uint64_t value) {
  if (machine->depth == MAX_EXPRESSION_DEPTH)
    fail(machine, UNCOIL_BAD_EXPRESSION);
  else
    machine->stack[machine->depth++] = value;
}

static uint64_t peek(struct machine *machine, uint32_t below_top) {
  return below_top < machine->depth ? machine->stack[machine->depth - 1 - below_top]
                                    : fail(machine, UNCOIL_BAD_EXPRESSION);
}

static uint64_t pop(struct machine *machine) {
  return machine->depth > 0 ? machine->stack[--machine->depth]
                            : fail(machine, UNCOIL_BAD_EXPRESSION);
}

/* Moves the top value down, under `count` others. */
static void bury_top(struct machine *machine, uint32_t count) {
  if (count >= machine->depth) {
    fail(machine, UNCOIL_BAD_EXPRESSION);
    return;
  }
  for (uint64_t *at = &machine->stack[machine->depth - 1]; count-- > 0; at--) {
    const uint64_t top = at[0];
    at[0] = at[-1];
    at[-1] = top;
  }
}

static uint64_t register_value(struct machine *machine, uint64_t column) {
  const uint64_t number = register_of_column(column), fixed = value_of_fixed_column(column);
  if (fixed != 0)
    return fixed;
  if (number >= UNCOIL_REGISTER_COUNT)
    return fail(machine, UNCOIL_BAD_EXPRESSION);
  if (!register_is_known(machine->view->registers, number))
    return fail(machine, UNCOIL_REGISTER_LOST);
  return machine->view->registers->value[number];
}

static uint64_t register_plus_offset(struct machine *machine, uint64_t column) {
  const uint64_t offset = read_sleb128(&machine->code);
  return register_value(machine, column) + offset;
}

static uint64_t dereference(struct machine *machine, size_t size, bool has_address_space) {
  const struct memory *memory = machine->view->memory;
  const uint64_t address = pop(machine);
  if (has_address_space)
    pop(machine); /* Linux has only one. */
  uint64_t value = 0;
  if (size == 0 || size > sizeof value)
    return fail(machine, UNCOIL_BAD_EXPRESSION);
  if (machine->status != UNCOIL_OK || !memory->read(memory->data, address, &value, size))
    return fail(machine, UNCOIL_UNREADABLE_MEMORY);
  return value;
}

static void branch(struct machine *machine, bool taken) {
  struct reader *code = &machine->code;
  const uint64_t distance = read_signed(code, 2);
  const uint64_t target = (uint64_t)(code->at - machine->start) + distance;
  if (taken && target > (uint64_t)(code->end - machine->start))
    fail(machine, UNCOIL_BAD_EXPRESSION);
  else if (taken)
    code->at = machine->start + target;
}

/* Division and comparison are signed; the modulus is not. */
static uint64_t binary_operation(struct machine *machine, uint8_t opcode) {
  const uint64_t right = pop(machine);
  const uint64_t left = pop(machine);
  switch (opcode) {
  case DW_OP_and:
    return left & right;
  case DW_OP_or:
    return left | right;
  case DW_OP_xor:
    return left ^ right;
  case DW_OP_plus:
    return left + right;
  case DW_OP_minus:
    return left - right;
  case DW_OP_mul:
    return left * right;
  case DW_OP_div:
    if (right == 0)
      break;
    /* The CPU traps on the least integer divided by -1. */
    return right == UINT64_MAX ? -left : (uint64_t)((int64_t)left / (int64_t)right);
  case DW_OP_mod:
    if (right == 0)
      break;
    return left % right;
  case DW_OP_shl:
    return right < 64 ? left << right : 0;
  case DW_OP_shr:
    return right < 64 ? left >> right : 0;
  case DW_OP_shra:
    return (uint64_t)((int64_t)left >> (right < 64 ? right : 63));
  case DW_OP_eq:
    return left == right;
  case DW_OP_ne:
    return left != right;
  case DW_OP_lt:
    return (int64_t)left < (int64_t)right;
  case DW_OP_le:
    return (int64_t)left <= (int64_t)right;
  case DW_OP_gt:
    return (int64_t)left > (int64_t)right;
  case DW_OP_ge:
    return (int64_t)left >= (int64_t)right;
  default:
    break;
  }
  return fail(machine, UNCOIL_BAD_EXPRESSION);
}

/* The operators that end by pushing one value. */
static uint64_t compute(struct machine *machine, uint8_t opcode) {
  struct reader *code = &machine->code;
  if (opcode >= DW_OP_lit0 && opcode < DW_OP_reg0)
    return (uint64_t)opcode - DW_OP_lit0;
  if (opcode >= DW_OP_reg0 && opcode < DW_OP_breg0) /* Not a value in DWARF, but is in libgcc. */
    return register_value(machine, (uint64_t)opcode - DW_OP_reg0);
  if (opcode >= DW_OP_breg0 && opcode < DW_OP_regx)
    return register_plus_offset(machine, (uint64_t)opcode - DW_OP_breg0);
  if (opcode == DW_OP_const1u || opcode == DW_OP_const1s)
    return opcode == DW_OP_const1u ? read_byte(code) : read_signed(code, 1);
  if (opcode >= DW_OP_const2u && opcode <= DW_OP_const8s) /* Each size is unsigned, then signed. */
    return read_encoded_number(code, (uint8_t)(DW_EH_PE_udata2 + (opcode - DW_OP_const2u) / 2 +
                                               opcode % 2 * DW_EH_PE_signed));
  switch (opcode) {
  case DW_OP_regx:
    return register_value(machine, read_uleb128(code));
  case DW_OP_bregx:
    return register_plus_offset(machine, read_uleb128(code));
  case DW_OP_addr:
    return read_unsigned(code, 8) + machine->view->section->load_bias;
  case DW_OP_GNU_encoded_addr:
    return read_encoded_pointer(code, read_byte(code), machine->view->section, 0);
  case DW_OP_constu:
    return read_uleb128(code);
  case DW_OP_consts:
    return read_sleb128(code);
  case DW_OP_dup:
    return peek(machine, 0);
  case DW_OP_over:
    return peek(machine, 1);
  case DW_OP_pick:
    return peek(machine, read_byte(code));
  case DW_OP_deref:
  case DW_OP_xderef:
    return dereference(machine, sizeof(uint64_t), opcode == DW_OP_xderef);
  case DW_OP_deref_size:
  case DW_OP_xderef_size:
    return dereference(machine, read_byte(code), opcode == DW_OP_xderef_size);
  case DW_OP_abs:
    return (int64_t)peek(machine, 0) < 0 ? -pop(machine) : pop(machine);
  case DW_OP_neg:
    return -pop(machine);
  case DW_OP_not:
    return ~pop(machine);
  case DW_OP_plus_uconst: {
    const uint64_t addend = read_uleb128(code);
    return pop(machine) + addend;
  }
  default:
    return binary_operation(machine, opcode);
  }
}

static void execute(struct machine *machine, uint8_t opcode) {
  switch (opcode) {
  case DW_OP_nop:
    break;
  case DW_OP_drop:
    pop(machine);
    break;
  case DW_OP_swap:
    bury_top(machine, 1);
    break;
  case DW_OP_rot:
    bury_top(machine, 2);
    break;
  case DW_OP_skip:
    branch(machine, true);
    break;
  case DW_OP_bra:
    branch(machine, pop(machine) != 0);
    break;
  default:
    push(machine, compute(machine, opcode));
  }
}

static struct reader code_of(const struct dwarf_section *section, uint64_t expression) {
  struct reader block = reader_at(section, section_at(section, expression));
  return read_block(&block, read_uleb128(&block));
}

struct simple_expression dwarf_simplify(const struct dwarf_section *section, uint64_t expression) {
  struct reader code = code_of(section, expression);
  const uint64_t column = (uint64_t)read_byte(&code) - DW_OP_breg0;
  const uint64_t offset = read_sleb128(&code);
  const bool is_loaded = reader_left(&code) == 1 && *code.at == DW_OP_deref;
  const bool is_simple =
      !code.failed && column < DW_OP_regx - DW_OP_breg0 && reader_left(&code) == is_loaded;
  return (struct simple_expression){is_simple ? register_of_column(column) : UNCOIL_REGISTER_COUNT,
                                    offset, is_loaded};
}

uncoil_status dwarf_evaluate(const struct frame_view *view, uint64_t expression,
                             const uint64_t *cfa, uint64_t *result) {
  struct machine machine;
  machine.view = view;
  machine.code = code_of(view->section, expression);
  machine.start = machine.code.at;
  machine.status = UNCOIL_OK;
  machine.depth = 0;
  if (cfa != NULL)
    push(&machine, *cfa);
  for (uint32_t count = 0; reader_left(&machine.code) != 0 && machine.status == UNCOIL_OK;
       count++, ++*view->operations) {
    if (count == MAX_EXPRESSION_OPERATIONS)
      return UNCOIL_BAD_EXPRESSION;
    execute(&machine, read_byte(&machine.code));
  }
  *result = pop(&machine);
  return machine.code.failed ? UNCOIL_BAD_EXPRESSION : machine.status;
}
