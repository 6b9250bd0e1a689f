// DWARF expressions that are malformed, endless or out of range.
// RUN: %harness && %everywhere
#include "Inputs/specimen_tables.h"

#define LITERAL(value) (DW_OP_lit0 + (value))
// The true CFA, if the operators leave `value` on the stack.
#define GIVES(value, ...) CFA_IS(__VA_ARGS__, CONSTANT(value), DW_OP_xor, TRUE_CFA, DW_OP_plus)

static void malformed(void) {
  const struct outcome bad = FATAL(BAD_EXPRESSION);
  EXPECT(bad, RULES(DW_CFA_def_cfa_expression, 0));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_dup, 0x01));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_const4u, 0));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_skip, 0));
  EXPECT(bad, CFA_IS(DW_OP_breg0 + UNCOIL_REGISTER_COUNT, 0));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_deref_size, 0));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_deref_size, 9));
  EXPECT(bad, CFA_IS(DW_OP_GNU_encoded_addr, DW_EH_PE_indirect, BYTES_8(unreadable)));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_skip, BYTES_2(1)));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_skip, BYTES_2(0x1000)));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_skip, BYTES_2(-0x8000)));
  // A bad rule for a register that the handler does not need is still no ground to land on.
  EXPECT(bad, RULES(DW_CFA_val_expression, UNCOIL_RCX, BLOCK(DW_OP_drop)));

  EXPECT(bad, CFA_IS(DW_OP_drop, TRUE_CFA));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_plus));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_over));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_pick, 1));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_swap, DW_OP_swap));
  EXPECT(bad, CFA_IS(TRUE_CFA, DW_OP_dup, DW_OP_rot));

  EXPECT(bad, CFA_IS(TRUE_CFA, LITERAL(0), DW_OP_div));
  EXPECT(bad, CFA_IS(TRUE_CFA, LITERAL(0), DW_OP_mod));
  EXPECT(FATAL(REGISTER_LOST), CFA_IS(DW_OP_breg0 + UNCOIL_RCX, 0));
  EXPECT(FATAL(UNREADABLE_MEMORY), CFA_IS(LITERAL(0), DW_OP_deref));
  EXPECT(FATAL(UNREADABLE_MEMORY), CFA_IS(CONSTANT(unreadable - 1), DW_OP_deref_size, 2));
}

// What would trap, or be undefined in C, has an answer.
static void overflowing(void) {
  EXPECT(CAUGHT, GIVES(INT64_MIN, CONSTANT(INT64_MIN), CONSTANT(-1), DW_OP_div));
  EXPECT(CAUGHT, GIVES(INT64_MIN, CONSTANT(INT64_MIN), DW_OP_abs));
  EXPECT(CAUGHT, GIVES(0, LITERAL(1), CONSTANT(64), DW_OP_shl));
  EXPECT(CAUGHT, GIVES(0, LITERAL(1), CONSTANT(64), DW_OP_shr));
  EXPECT(CAUGHT, GIVES(-1, CONSTANT(-8), CONSTANT(64), DW_OP_shra));
  EXPECT(CAUGHT, GIVES(0, CONSTANT(unreadable - 1), DW_OP_deref_size, 1));
}

static void push_values(uint8_t count) {
  RULES(DW_CFA_def_cfa_expression, count + 1, TRUE_CFA);
  while (--count > 0)
    RULES(DW_OP_dup);
}

// Four steps for each lap, and four more.
#define COUNT_DOWN(laps, ...)                                                                      \
  CFA_IS(CONSTANT(laps), LITERAL(1), DW_OP_minus, DW_OP_dup, DW_OP_bra, BYTES_2(-6), DW_OP_drop,   \
         DW_OP_nop, __VA_ARGS__)

static void limits(void) {
  EXPECT(CAUGHT, push_values(64));
  EXPECT(FATAL(BAD_EXPRESSION), push_values(65));
  EXPECT(FATAL(BAD_EXPRESSION), CFA_IS(LITERAL(0), DW_OP_skip, BYTES_2(-4)));
  EXPECT(CAUGHT, COUNT_DOWN(100000 / 4 - 1, TRUE_CFA));
  EXPECT(FATAL(BAD_EXPRESSION), COUNT_DOWN(100000 / 4 - 1, TRUE_CFA, DW_OP_nop));
  EXPECT(FATAL(BAD_EXPRESSION), CFA_IS(DW_OP_skip, BYTES_2(-3)));
}

void cases(void) {
  malformed();
  overflowing();
  limits();
}
