// The call frame instructions that make and remember rows. The rules are true in one row only.
#include "../harness/image.h"

// Has false rules up to the call, true ones during it, and false ones from the return address on.
// `lead` is how far the function begins before the specimen's code.
static void throw_with_rows(int64_t lead, struct bytes rules) {
  struct table table = usual_table();
  table.begin = -lead;
  table.rules = rules;
  throw_with_table(table);
}
#define BEFORE TRUE_RULES, FALSE_RBX_RULE
#define DURING RBX_RULE
#define AFTER FALSE_RBX_RULE
enum { CALL_SIZE = SPECIMEN_RETURN - SPECIMEN_CALL };

// DWARF 4, 6.4.2.1: DW_CFA_advance_loc starts a row, and the row at the return address is not the call's.
TEST(advance_loc) {
  throw_with_rows(0, BYTES(BEFORE, DW_CFA_advance_loc + SPECIMEN_CALL, DURING,
                           DW_CFA_advance_loc + CALL_SIZE, AFTER));
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.1: DW_CFA_advance_loc1 takes a distance of one byte, unsigned.
TEST(advance_loc1) {
  throw_with_rows(0x80, BYTES(BEFORE, DW_CFA_advance_loc1, BYTE1(0x80 + SPECIMEN_CALL), DURING,
                              DW_CFA_advance_loc1, BYTE1(CALL_SIZE), AFTER));
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.1: DW_CFA_advance_loc2 takes a distance of two bytes, unsigned.
TEST(advance_loc2) {
  throw_with_rows(0x8000, BYTES(BEFORE, DW_CFA_advance_loc2, BYTES2(0x8000 + SPECIMEN_CALL), DURING,
                                DW_CFA_advance_loc2, BYTES2(CALL_SIZE), AFTER));
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.1: DW_CFA_advance_loc4 takes a distance of four bytes, unsigned.
TEST(advance_loc4) {
  throw_with_rows(0x10000, BYTES(BEFORE, DW_CFA_advance_loc4, BYTES4(0x10000 + SPECIMEN_CALL),
                                 DURING, DW_CFA_advance_loc4, BYTES4(CALL_SIZE), AFTER));
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.1: DW_CFA_set_loc starts a row at an address.
TEST(set_loc) {
  struct image *image = new_module();
  struct table table = usual_table();
  table.fde_encoding = DW_EH_PE_absptr;
  table.rules = BYTES(BEFORE, DW_CFA_set_loc, BYTES8(image->code + SPECIMEN_CALL), DURING,
                      DW_CFA_set_loc, BYTES8(image->code + SPECIMEN_RETURN), AFTER);
  describe(image, table);
  throw_through_specimen();
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.1: Distances are multiplied by the code alignment factor.
TEST(code_alignment) {
  struct table table = usual_table();
  table.code_alignment = 2;
  table.rules = BYTES(BEFORE, DW_CFA_advance_loc + SPECIMEN_CALL / 2, DURING,
                      DW_CFA_advance_loc + CALL_SIZE / 2, AFTER);
  throw_with_table(table);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.4: DW_CFA_restore_state brings back the rules that DW_CFA_remember_state kept.
TEST(restore_state) {
  THROW_WITH_RULES(TRUE_RULES, DW_CFA_remember_state, FALSE_RBX_RULE, DW_CFA_offset + R13, 2,
                   DW_CFA_advance_loc + 1, DW_CFA_restore_state);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.4: DW_CFA_remember_state leaves the current rules in force.
TEST(remember_state) {
  THROW_WITH_RULES(TRUE_RULES, DW_CFA_remember_state, DW_CFA_advance_loc + SPECIMEN_RETURN, AFTER,
                   DW_CFA_restore_state);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.4; GNU: DW_CFA_restore_state brings back the CFA's rule too.
// DWARF 4 speaks of registers only, but GCC relies on this after every early return.
TEST(restore_state_with_cfa) {
  THROW_WITH_RULES(TRUE_RULES, DW_CFA_remember_state, DW_CFA_def_cfa, RBP, 8,
                   DW_CFA_advance_loc + 1, DW_CFA_restore_state);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.4: Remembered states form a stack.
TEST(nested_states) {
  THROW_WITH_RULES(BEFORE, DW_CFA_remember_state, DURING, DW_CFA_remember_state, AFTER,
                   DW_CFA_remember_state, DW_CFA_restore_state, DW_CFA_restore_state);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.2.5: DW_CFA_nop does nothing.
TEST(nop) {
  THROW_WITH_RULES(DW_CFA_nop, CFA_RULE, DW_CFA_nop, DW_CFA_nop, REGISTER_RULES);
  // CHECK: inner landed intact
}

// DWARF 4, 7.6: A LEB128 operand may be padded, as assemblers and linkers do.
TEST(padded_leb128) {
  THROW_WITH_RULES(DW_CFA_def_cfa, 0x80 + RSP, 0, 0x80 + 48, 0x80, 0x80, 0, REGISTER_RULES);
  // CHECK: inner landed intact
}
