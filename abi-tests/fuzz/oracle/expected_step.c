#include "abi-tests/fuzz/oracle/expected_step.h"

#include <dwarf.h>
#include <stdlib.h>

#include "abi-tests/fuzz/oracle/made_up_stack.h"

enum { MAX_DEPTH = 32 };
#define CFA_COLUMN UINT64_MAX

struct machine {
  const uncoil_registers *frame;
  uint64_t cfa;
  uint64_t values[MAX_DEPTH];
  size_t depth;
  bool failed;
};

static void push(struct machine *machine, uint64_t value) {
  machine->failed |= machine->depth == MAX_DEPTH;
  if (!machine->failed)
    machine->values[machine->depth++] = value;
}

static uint64_t pop(struct machine *machine) {
  machine->failed |= machine->depth == 0;
  return machine->failed ? 0 : machine->values[--machine->depth];
}

static uint64_t register_value(struct machine *machine, uint64_t number) {
  machine->failed |= number >= UNCOIL_REGISTER_COUNT;
  return machine->failed ? 0 : machine->frame->value[number];
}

static uint64_t combine(struct machine *machine, uint8_t atom) {
  const uint64_t right = pop(machine), left = pop(machine);
  switch (atom) {
  case DW_OP_plus:
    return left + right;
  case DW_OP_minus:
    return left - right;
  case DW_OP_mul:
    return left * right;
  case DW_OP_and:
    return left & right;
  case DW_OP_shl:
    return left << (right & 63);
  case DW_OP_ge:
    return (int64_t)left >= (int64_t)right;
  default:
    machine->failed = true;
    return 0;
  }
}

/* The operators that compilers, linkers and hand-written assembly are seen to use. */
static void operate(struct machine *machine, const Dwarf_Op *op) {
  const uint8_t atom = op->atom;
  if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
    push(machine, atom - DW_OP_lit0);
  else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
    push(machine, op->number);
  else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
    push(machine, register_value(machine, register_of_column(atom - DW_OP_breg0)) + op->number);
  else if (atom == DW_OP_bregx)
    push(machine, register_value(machine, register_of_column(op->number)) + op->number2);
  else if (atom == DW_OP_call_frame_cfa)
    push(machine, machine->cfa);
  else if (atom == DW_OP_plus_uconst)
    push(machine, pop(machine) + op->number);
  else if (atom == DW_OP_deref)
    push(machine, made_up_word(pop(machine)));
  else if (atom == DW_OP_drop)
    pop(machine);
  else if (atom != DW_OP_stack_value)
    push(machine, combine(machine, atom));
}

/* The result of libdw's expression for a column, or for CFA_COLUMN. */
static uint64_t evaluate(struct machine *machine, Dwarf_CFI *cfi, uint64_t column) {
  Dwarf_Frame *row = NULL;
  Dwarf_Op room[3], *ops = NULL;
  size_t count = 0;
  machine->failed |=
      dwarf_cfi_addrframe(cfi, machine->frame->value[UNCOIL_PC] - 1, &row) != 0 ||
      (column == CFA_COLUMN ? dwarf_frame_cfa(row, &ops, &count)
                            : dwarf_frame_register(row, (int)column, room, &ops, &count)) != 0;
  machine->depth = 0;
  for (size_t i = 0; i < count && !machine->failed; i++)
    operate(machine, &ops[i]);
  free(row);
  return pop(machine);
}

bool libdw_has_row(Dwarf_CFI *cfi, uint64_t address) {
  Dwarf_Frame *row = NULL;
  const bool has = dwarf_cfi_addrframe(cfi, address, &row) == 0;
  free(row);
  return has;
}

bool is_undefined(Dwarf_CFI *cfi, const uncoil_registers *frame, uint64_t column) {
  Dwarf_Frame *row = NULL;
  Dwarf_Op room[3], *ops = NULL;
  size_t count = 0;
  const bool is = dwarf_cfi_addrframe(cfi, frame->value[UNCOIL_PC] - 1, &row) == 0 &&
                  dwarf_frame_register(row, (int)column, room, &ops, &count) == 0 && count == 0 &&
                  ops != NULL;
  free(row);
  return is;
}

static uint64_t recover(struct machine *machine, Dwarf_CFI *cfi, uint32_t number,
                        struct cell cell) {
  switch (cell.kind) {
  case CELL_OFFSET:
    return made_up_word(machine->cfa + cell.operand);
  case CELL_VAL_OFFSET:
    return machine->cfa + cell.operand;
  case CELL_REGISTER:
    return register_value(machine, register_of_column(cell.operand));
  case CELL_EXPRESSION:
    return made_up_word(evaluate(machine, cfi, column_of_register(number)));
  case CELL_VAL_EXPRESSION:
    return evaluate(machine, cfi, column_of_register(number));
  default:
    return number == UNCOIL_SP ? machine->cfa : machine->frame->value[number];
  }
}

bool expect_step(Dwarf_CFI *cfi, const struct span *span, const uncoil_registers *frame,
                 struct expected_step *step) {
  const struct printed_row *row = &span->row;
  const uint64_t return_register = register_of_column(span->return_column);
  if (return_register >= UNCOIL_REGISTER_COUNT)
    return false;
  step->is_outermost =
      row->cells[return_register].kind == CELL_NONE &&
      (return_register == UNCOIL_PC || is_undefined(cfi, frame, span->return_column));
  if (step->is_outermost)
    return true;

  struct machine machine = {.frame = frame};
  machine.cfa = row->cfa.kind == CELL_EXPRESSION
                    ? evaluate(&machine, cfi, CFA_COLUMN)
                    : register_value(&machine, row->cfa.operand) + row->cfa_offset;
  step->unruled = 0;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++) {
    step->value[number] = recover(&machine, cfi, number, row->cells[number]);
    if (row->cells[number].kind == CELL_NONE)
      step->unruled |= REGISTER_BIT(number) & ~POSITION_REGISTERS;
  }
  step->value[UNCOIL_PC] = step->value[return_register];
  return !machine.failed;
}
