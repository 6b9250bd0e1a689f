// Tables that are malformed. Each is the only way to the handler, so the unwinder must either return
// an error code or, by luck or leniency, land with the right registers; and a backtrace must end.
// The psABI asks for an error code on "bad stack format" without saying how much must be noticed, so
// this group measures hardening, and a failure here breaks no promise.
#include "../harness/image.h"

#include <string.h>

#define TRY_RULES(...) (load_with_rules(BYTES(__VA_ARGS__)), say_if_contained(NULL))
#define TRY_CFA_EXPRESSION(...)                                                                    \
  TRY_RULES(REGISTER_RULES, DW_CFA_def_cfa_expression, BLOCK(__VA_ARGS__))

// Beyond psABI 6.2.3: An unknown call frame instruction is contained.
TEST(unknown_instruction) {
  TRY_RULES(TRUE_RULES, 0x3f);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A CFA in register 1000 is contained.
TEST(cfa_in_unknown_register) {
  TRY_RULES(REGISTER_RULES, DW_CFA_def_cfa, 0xe8, 0x07, 48);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A rule for register 1000 is contained.
TEST(rule_for_unknown_register) {
  TRY_RULES(TRUE_RULES, DW_CFA_offset_extended, 0xe8, 0x07, 2);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A return address saved in register 1000 is contained.
TEST(saved_in_unknown_register) {
  TRY_RULES(TRUE_RULES, DW_CFA_register, RETURN_ADDRESS, 0xe8, 0x07);
  // CHECK: contained
}

// Beyond psABI 6.2.3: DW_CFA_restore_state with nothing remembered is contained.
TEST(restore_without_remember) {
  TRY_RULES(TRUE_RULES, DW_CFA_restore_state);
  // CHECK: contained
}

// Beyond psABI 6.2.3: An expression longer than its FDE is contained.
TEST(expression_overruns_record) {
  TRY_RULES(REGISTER_RULES, DW_CFA_def_cfa_expression, 0xff, 0x3f, LIT(0));
  // CHECK: contained
}

// Beyond psABI 6.2.3: A return address saved at address 0 is contained.
TEST(saved_at_null) {
  TRY_RULES(TRUE_RULES, DW_CFA_expression, RETURN_ADDRESS, BLOCK(LIT(0)));
  // CHECK: contained
}

// Beyond psABI 6.2.3: An unknown expression operator is contained.
TEST(unknown_operator) {
  TRY_CFA_EXPRESSION(DW_OP_breg0 + RSP, 48, 0x01);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A CFA defined by DW_OP_call_frame_cfa, which DWARF forbids here, is contained.
TEST(forbidden_operator) {
  TRY_CFA_EXPRESSION(DW_OP_call_frame_cfa);
  // CHECK: contained
}

// Beyond psABI 6.2.3: An expression that pops an empty stack is contained.
TEST(expression_underflow) {
  TRY_CFA_EXPRESSION(DW_OP_drop, DW_OP_drop, DW_OP_plus);
  // CHECK: contained
}

// Beyond psABI 6.2.3: An expression that pushes without end is contained.
TEST(expression_overflow) {
  TRY_CFA_EXPRESSION(LIT(0), DW_OP_skip, BYTES2(-4));
  // CHECK: contained
}

// Beyond psABI 6.2.3: An expression that never ends is contained.
TEST(expression_loops) {
  TRY_CFA_EXPRESSION(DW_OP_skip, BYTES2(-3));
  // CHECK: contained
}

// Beyond psABI 6.2.3: An expression that jumps out of itself is contained.
TEST(expression_jumps_out) {
  TRY_CFA_EXPRESSION(LIT(0), DW_OP_skip, BYTES2(0x1000));
  // CHECK: contained
}

// Beyond psABI 6.2.3: DW_OP_pick beyond the stack is contained.
TEST(pick_too_deep) {
  TRY_CFA_EXPRESSION(LIT(0), DW_OP_pick, 200);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A division by zero is contained.
TEST(division_by_zero) {
  TRY_CFA_EXPRESSION(LIT(1), LIT(0), DW_OP_div);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A division of the least integer by -1 is contained.
TEST(division_overflows) {
  TRY_CFA_EXPRESSION(DW_OP_const8s, BYTES8(INT64_MIN), MINUS(1), DW_OP_div);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A load from address 0 is contained.
TEST(deref_of_null) {
  TRY_CFA_EXPRESSION(LIT(0), DW_OP_deref);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A table with no rule for the CFA is contained.
TEST(no_cfa_rule) {
  struct table table = usual_table();
  table.initial_rules = BYTES(DW_CFA_offset + RETURN_ADDRESS, 1);
  table.rules = BYTES(REGISTER_RULES);
  describe(new_module(), table);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: An unknown CIE version is contained.
TEST(unknown_cie_version) {
  struct table table = usual_table();
  table.version = 99;
  describe(new_module(), table);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: An unknown pointer encoding is contained.
TEST(unknown_encoding) {
  struct table table = usual_table();
  table.lsda_encoding = 0x77;
  describe(new_module(), table);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A return address column of 100 is contained.
TEST(unknown_return_column) {
  struct table table = usual_table();
  table.return_column = 100;
  describe(new_module(), table);
  say_if_contained(NULL);
  // CHECK: contained
}

static struct image *sound_module(void) {
  return describe(new_module(), usual_table());
}

static void overwrite(uint8_t *field, ptrdiff_t value) {
  memcpy(field, &value, 4);
}

// Beyond psABI 6.2.3: An FDE whose length runs into unreadable memory is contained.
TEST(fde_too_long) {
  struct image *image = sound_module();
  overwrite(image->fde, image->unreadable + 64 - image->fde);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: An FDE whose CIE is in unreadable memory is contained.
TEST(cie_unreadable) {
  struct image *image = sound_module();
  overwrite(image->fde + 4, image->fde + 4 - image->unreadable);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: An FDE that is its own CIE is contained.
TEST(fde_is_own_cie) {
  struct image *image = sound_module();
  overwrite(image->fde + 4, 4);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A personality's slot in unreadable memory is contained.
TEST(personality_slot_unreadable) {
  struct image *image = sound_module();
  uint8_t *pointer = image->cie + 19;
  overwrite(pointer, image->unreadable - pointer);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: An unknown .eh_frame_hdr version is contained.
TEST(unknown_header_version) {
  struct image *image = sound_module();
  image->header[0] = 99;
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A search table that runs into unreadable memory is contained.
TEST(header_count_too_large) {
  struct image *image = sound_module();
  overwrite(image->header + 8, (image->unreadable + 64 - image->header) / 4);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A search table that points at unreadable memory is contained.
TEST(header_entry_unreadable) {
  struct image *image = sound_module();
  overwrite(image->header + 16, image->unreadable - image->header);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond LSB 10.6.2: An empty FDE at the address of a real one, as linkers leave them, does not hide it.
TEST(empty_fde_beside_real_one) {
  struct table empty = usual_table();
  empty.end = 0;
  describe(describe(new_module(), empty), usual_table());
  throw_through_specimen();
  // CHECK: inner landed intact
  describe(describe(new_module(), usual_table()), empty);
  throw_through_specimen();
  // CHECK: inner landed intact
}
