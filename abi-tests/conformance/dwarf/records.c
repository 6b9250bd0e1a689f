// The forms of a CIE and an FDE.
#include "../harness/image.h"

// LSB 10.6.1: A CIE of version 1 is read.
TEST(cie_version_1) {
  throw_with_table(usual_table());
  // CHECK: inner landed intact
}

// DWARF 3, 6.4.1; GNU: A CIE of version 3 is read.
// The LSB has only version 1, but GCC and the GNU assembler can write this one.
TEST(cie_version_3) {
  struct table table = usual_table();
  table.version = 3;
  throw_with_table(table);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.1: Is a CIE of version 4, with its address and segment sizes, read in .eh_frame?
// The LSB has only version 1, and no compiler writes this one there unasked.
READING(cie_version_4) {
  struct table table = usual_table();
  table.version = 4;
  throw_with_table(table);
}

// LSB 10.6.1: A CIE may have an extended, 64-bit length.
// Its ID stays four bytes long, unlike in .debug_frame.
TEST(long_cie) {
  struct table table = usual_table();
  table.has_long_cie = true;
  throw_with_table(table);
  // CHECK: inner landed intact
}

// LSB 10.6.1: An FDE may have an extended, 64-bit length.
// Its CIE pointer stays four bytes long, unlike in .debug_frame.
TEST(long_fde) {
  struct table table = usual_table();
  table.has_long_fde = true;
  throw_with_table(table);
  // CHECK: inner landed intact
}

// LSB 10.6.1: With an empty augmentation, addresses are absolute and there is no augmentation data.
TEST(no_augmentation) {
  struct table table = usual_table();
  table.augmentation = "";
  throw_with_table(table);
  // CHECK: inner landed intact
}

// LSB 10.6.1: The letters after z may come in any order.
TEST(augmentation_order) {
  struct table table = usual_table();
  table.augmentation = "zRLP";
  throw_with_table(table);
  // CHECK: inner landed intact
}

// LSB 10.6.1: Is a letter that is not known passed over, by the length that z gives?
// The length allows that; the text lists the letters and says nothing of others.
READING(unknown_augmentation) {
  struct table table = usual_table();
  table.augmentation = "zPLRX";
  throw_with_table(table);
}

// DWARF 4, 6.4.1: Offsets are multiplied by the data alignment factor, whatever it is.
TEST(data_alignment) {
  struct table table = usual_table();
  table.data_alignment = -4;
  table.initial_rules = BYTES(CFA_RULE, DW_CFA_offset + RETURN_ADDRESS, 2);
  table.rules = BYTES(DW_CFA_offset + RBP, 4, DW_CFA_offset + RBX, 6, DW_CFA_offset + R12, 8);
  throw_with_table(table);
  // CHECK: inner landed intact
}

// DWARF 4, 6.4.1; psABI 3.6.2: Can the CIE name another column for the return address?
// DWARF lets it, but the psABI gives the return address number 16.
READING(return_column) {
  struct table table = usual_table();
  table.return_column = R11;
  table.initial_rules = BYTES(CFA_RULE, DW_CFA_offset + R11, 1);
  throw_with_table(table);
}

// LSB 10.6.1: Of several FDEs that share a CIE, the one that covers the address is used.
TEST(several_fdes) {
  struct image *image = new_module();
  struct table table = usual_table();
  const struct bytes true_rules = table.rules;
  add_cie(image, &table);
  for (table.begin = 0; table.begin < SPECIMEN_SIZE; table.begin += 8) {
    table.end = table.begin + 8;
    const uint8_t false_rules[] = {TRUE_RULES, FALSE_RBX_RULE};
    table.rules =
        table.begin == SPECIMEN_CALL ? true_rules : (struct bytes){false_rules, sizeof false_rules};
    add_fde(image, &table);
  }
  write_header(image, USUAL_HEADER);
  throw_through_specimen();
  // CHECK: inner landed intact
}

// LSB 10.6.1: An FDE does not cover the code after its range.
TEST(fde_range_ends) {
  struct table table = usual_table();
  table.end = SPECIMEN_CALL;
  describe(new_module(), table);
  script.narrate = true;
  run_through(&specimen, raise_exception);
  // CHECK: returned {{END_OF_STACK|FATAL_PHASE1_ERROR}}
}
