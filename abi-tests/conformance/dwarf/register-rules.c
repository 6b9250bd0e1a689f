// The call frame instructions that define the CFA and the registers. image.h draws the frame that
// they describe; in each test the instruction is needed to get the caller's registers right.
#include "../harness/image.h"

// DWARF 4, 6.4.2.2: DW_CFA_def_cfa sets a register and an offset.
TEST(def_cfa) {
  THROW_WITH_RULES(DW_CFA_def_cfa, RBP, 40, REGISTER_RULES);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.2: DW_CFA_def_cfa_sf takes a signed, factored offset.
TEST(def_cfa_sf) {
  THROW_WITH_RULES(DW_CFA_def_cfa_sf, RBP, SLEB(-5), REGISTER_RULES);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.2: DW_CFA_def_cfa_register keeps the offset.
TEST(def_cfa_register) {
  THROW_WITH_RULES(DW_CFA_def_cfa, RSP, 40, DW_CFA_def_cfa_register, RBP, REGISTER_RULES);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.2: DW_CFA_def_cfa_offset keeps the register.
TEST(def_cfa_offset) {
  THROW_WITH_RULES(DW_CFA_def_cfa, RBP, 8, DW_CFA_def_cfa_offset, 40, REGISTER_RULES);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.2: DW_CFA_def_cfa_offset_sf takes a signed, factored offset.
TEST(def_cfa_offset_sf) {
  THROW_WITH_RULES(DW_CFA_def_cfa_offset_sf, SLEB(-6), REGISTER_RULES);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.2: DW_CFA_def_cfa_expression computes the CFA, as in a function that realigns its stack.
TEST(def_cfa_expression) {
  THROW_WITH_RULES(DW_CFA_def_cfa_expression, BLOCK(DW_OP_breg0 + RBP, 0, DW_OP_deref),
                   REGISTER_RULES);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.2: DW_CFA_def_cfa replaces an expression.
TEST(def_cfa_after_expression) {
  THROW_WITH_RULES(DW_CFA_def_cfa_expression, BLOCK(DW_OP_breg0 + RSP, 8), TRUE_RULES);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.2: What does DW_CFA_def_cfa_register do after an expression?
// DWARF does not allow it, but assembly in use expects the old offset back.
READING(def_cfa_register_after_expression) {
  THROW_WITH_RULES(CFA_RULE, DW_CFA_def_cfa_expression, BLOCK(DW_OP_breg0 + RSP, 8),
                   DW_CFA_def_cfa_register, RSP, REGISTER_RULES);
}

// DWARF 4, 6.4.2.3: DW_CFA_offset finds a register at a factored offset from the CFA.
TEST(offset) {
  THROW_WITH_RULES(CFA_RULE, OTHER_RULES, DW_CFA_offset + RBX, 3);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.3: DW_CFA_offset_extended takes the register as an operand.
TEST(offset_extended) {
  THROW_WITH_RULES(CFA_RULE, OTHER_RULES, DW_CFA_offset_extended, RBX, 3);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.3: DW_CFA_offset_extended_sf takes a signed offset.
// Just above the CFA is the r15 that inner saved.
TEST(offset_extended_sf) {
  THROW_WITH_RULES(CFA_RULE, OTHER_RULES, DW_CFA_offset_extended_sf, RBX, 3);
  // CHECK: inner landed intact
  load_with_rules(BYTES(CFA_RULE, OTHER_RULES, DW_CFA_offset_extended_sf, RBX, SLEB(-1)));
  say_rbx_after_throw();
  // CHECK: rbx = middle's r15
}

// LSB 10.5.2: DW_CFA_GNU_negative_offset_extended negates its offset.
TEST(gnu_negative_offset_extended) {
  load_with_rules(BYTES(CFA_RULE, OTHER_RULES, DW_CFA_GNU_negative_offset_extended, RBX, 1));
  say_rbx_after_throw();
  // CHECK: rbx = middle's r15
}

// DWARF 4, 6.4.2.3: DW_CFA_val_offset makes a register the CFA plus an offset.
TEST(val_offset) {
  load_with_rules(BYTES(CFA_RULE, OTHER_RULES, DW_CFA_val_offset, RBX, 6));
  say_rbx_after_throw();
  // CHECK: rbx = %rsp in specimen
}

// DWARF 4, 6.4.2.3: DW_CFA_val_offset_sf takes a signed offset.
TEST(val_offset_sf) {
  load_with_rules(BYTES(CFA_RULE, OTHER_RULES, DW_CFA_val_offset_sf, RBX, SLEB(-8)));
  say_rbx_after_throw();
  // CHECK: rbx = %rsp in middle
}

// DWARF 4, 6.4.2.3: DW_CFA_register finds a register in another, as that one was before this step.
TEST(register_in_register) {
  THROW_WITH_RULES(CFA_RULE, OTHER_RULES, DW_CFA_register, RBX, R12);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.3: DW_CFA_expression computes where a register is, starting from the CFA.
TEST(expression) {
  THROW_WITH_RULES(CFA_RULE, OTHER_RULES, DW_CFA_expression, RBX, BLOCK(LIT(24), DW_OP_minus));
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.3: DW_CFA_val_expression computes a register's value, starting from the CFA.
TEST(val_expression) {
  THROW_WITH_RULES(CFA_RULE, OTHER_RULES, DW_CFA_val_expression, RBX,
                   BLOCK(LIT(24), DW_OP_minus, DW_OP_deref));
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.3: The value that DW_CFA_val_expression computes may be zero.
TEST(val_expression_of_zero) {
  EVALUATE(LIT(0));
  // CHECK: rbx = 0
}

// DWARF 4, 6.4.1: Expressions read the frame's own registers, not those already restored.
TEST(expression_reads_old_registers) {
  THROW_WITH_RULES(CFA_RULE, RBX_RULE, DW_CFA_offset + RBP, 2, DW_CFA_expression, R12,
                   BLOCK(DW_OP_breg0 + RBP, 8));
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.3: DW_CFA_same_value cancels an earlier rule.
TEST(same_value) {
  THROW_WITH_RULES(TRUE_RULES, DW_CFA_offset + R13, 2, DW_CFA_same_value, R13);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.3: DW_CFA_undefined on a scratch register does no harm.
TEST(undefined) {
  THROW_WITH_RULES(TRUE_RULES, DW_CFA_undefined, R11);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.4: An undefined return address ends the stack.
TEST(undefined_return_address) {
  load_with_rules(BYTES(TRUE_RULES, DW_CFA_undefined, RETURN_ADDRESS));
  run_through(&specimen, raise_exception);
  // CHECK: returned END_OF_STACK
}

static void throw_with_rbx_rule_in_cie(struct bytes rules) {
  struct table table = usual_table();
  table.initial_rules = BYTES(DW_CFA_offset + RETURN_ADDRESS, 1, TRUE_RULES);
  table.rules = rules;
  throw_with_table(table);
}

// DWARF 4, 6.4.2.3: DW_CFA_restore brings back the CIE's rule.
TEST(restore) {
  throw_with_rbx_rule_in_cie(BYTES(FALSE_RBX_RULE, DW_CFA_restore + RBX));
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.3: DW_CFA_restore_extended takes the register as an operand.
TEST(restore_extended) {
  throw_with_rbx_rule_in_cie(BYTES(FALSE_RBX_RULE, DW_CFA_restore_extended, RBX));
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.3: DW_CFA_restore leaves no rule where the CIE had none, as in every epilogue.
TEST(restore_to_no_rule) {
  THROW_WITH_RULES(TRUE_RULES, DW_CFA_offset + R13, 2, DW_CFA_restore + R13);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.1: A rule for %rsp overrules the CFA, as where a stack is switched.
// This table puts the CFA eight bytes high, and finds %rsp in the frame.
TEST(rule_for_rsp) {
  THROW_WITH_RULES(DW_CFA_def_cfa, RSP, 56, DW_CFA_offset + RETURN_ADDRESS, 2, DW_CFA_offset + RBP,
                   3, DW_CFA_offset + RBX, 4, DW_CFA_offset + R12, 5, DW_CFA_offset + RSP, 6);
  // CHECK: inner landed intact
}

// psABI 3.6.2: A rule for a vector register, as an ms_abi function has, does no harm.
TEST(rule_for_xmm) {
  enum { XMM6 = 23 };
  THROW_WITH_RULES(TRUE_RULES, DW_CFA_offset + XMM6, 6);
  // CHECK: inner landed intact
}

// LSB 10.5.2: DW_CFA_GNU_args_size is added to %rsp at a landing pad in its frame.
TEST(gnu_args_size) {
  pusher.role = CATCHES;
  run_through(&pusher, raise_exception);
  say_landing(&pusher);
  // CHECK: pusher landed intact
}

// LSB 10.5.2: DW_CFA_GNU_args_size does not affect the frames above.
TEST(gnu_args_size_in_passing) {
  inner.role = CATCHES;
  run_through(&pusher, raise_exception);
  say_landing(&inner);
  // CHECK: inner landed intact
}
