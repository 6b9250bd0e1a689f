// Call frame instructions that are malformed, or that point at nothing.
// RUN: %harness && %everywhere
#include <string.h>

#include "Inputs/specimen_tables.h"

#define REGISTER_1000 0xe8, 0x07

static void end_with(const uint8_t *rules, size_t size) {
  memcpy(tables->fde.rules + sizeof tables->fde.rules - size, rules, size);
}

static void repeat(uint8_t instruction, int count) {
  while (count-- > 0)
    RULES(instruction);
}

static void malformed(void) {
  EXPECT(FATAL(BAD_TABLE), RULES(0x3f));
  EXPECT(FATAL(BAD_TABLE), tables->cie.rules[7] = 0x3f);
  EXPECT(FATAL(BAD_TABLE), RULES(DW_CFA_restore_state));
  EXPECT(FATAL(BAD_TABLE), RULES(DW_CFA_remember_state, 0x3f, 0, DW_CFA_restore_state));
  EXPECT(FATAL(BAD_TABLE), RULES(DW_CFA_def_cfa, REGISTER_1000, 16));
  // Operands that run off the end of the record.
  EXPECT(FATAL(BAD_TABLE), end_with(BYTES(DW_CFA_def_cfa_offset)));
  EXPECT(FATAL(BAD_TABLE), end_with(BYTES(DW_CFA_def_cfa_offset, 0x90, 0x80)));
  EXPECT(FATAL(BAD_TABLE), end_with(BYTES(DW_CFA_advance_loc4, 0)));
  EXPECT(FATAL(BAD_TABLE), RULES(DW_CFA_def_cfa_expression, 0xff, 0x7f, TRUE_CFA));
}

static void incomplete(void) {
  EXPECT(FATAL(NO_RULES), memset(tables->cie.rules, DW_CFA_nop, 3));     // None for the CFA.
  EXPECT(FATAL(NO_RULES), memset(tables->cie.rules + 5, DW_CFA_nop, 2)); // None for the caller.
  EXPECT(FATAL(REGISTER_LOST), RULES(DW_CFA_def_cfa_register, UNCOIL_RCX));
  EXPECT(FATAL(REGISTER_LOST), RULES(DW_CFA_register, UNCOIL_RIP, UNCOIL_RCX));
  EXPECT(FATAL(REGISTER_LOST), RULES(DW_CFA_register, UNCOIL_RIP, REGISTER_1000));
  EXPECT(FATAL(REGISTER_LOST), RULES(DW_CFA_register, UNCOIL_RSP, UNCOIL_RCX));
}

static void unreadable_places(void) {
  EXPECT(FATAL(UNREADABLE_MEMORY), CFA_IS(CONSTANT(unreadable + 16)));
  EXPECT(FATAL(UNREADABLE_MEMORY), CFA_IS(DW_OP_lit0));
  EXPECT(FATAL(UNREADABLE_MEMORY), RULES(DW_CFA_def_cfa_offset, 0xf0, 0xff, 0xff, 0xff, 0x7f));
  EXPECT(FATAL(UNREADABLE_MEMORY), RULES(DW_CFA_expression, UNCOIL_RBX, BLOCK(DW_OP_lit0)));
  // A word that is only half readable, and one that wraps round the address space.
  EXPECT(FATAL(UNREADABLE_MEMORY),
         RULES(DW_CFA_expression, UNCOIL_RBX, BLOCK(CONSTANT(unreadable - 4))));
  EXPECT(FATAL(UNREADABLE_MEMORY), RULES(DW_CFA_expression, UNCOIL_RBX, BLOCK(CONSTANT(-4))));
}

static void harmless(void) {
  EXPECT(CAUGHT, RULES(DW_CFA_nop));
  EXPECT(CAUGHT, RULES(DW_CFA_undefined, UNCOIL_RSP)); // The CFA stands in for it.
  EXPECT(CAUGHT, RULES(DW_CFA_offset + UNCOIL_REGISTER_COUNT, 3, DW_CFA_restore + 63));
  EXPECT(CAUGHT, RULES(DW_CFA_offset_extended, 0xff, 0xff, 0xff, 0xff, 0x7f, 2));
  // 16, padded to more than 64 bits. The last bit is beyond them.
  EXPECT(CAUGHT, RULES(DW_CFA_def_cfa_offset, 0x90), repeat(0x80, 9), RULES(1));
  EXPECT(CAUGHT, RULES(DW_CFA_advance_loc + 16, 0x3f)); // What follows the call is not read.
  // With a code alignment of 2^63. A location that overflows is past the call, not before it.
  EXPECT(CAUGHT, PLAIN_CIE(1, 0, BYTES_8(0x8080808080808080), 0x80, 1, -8 & 0x7f, UNCOIL_RIP),
         RULES(DW_CFA_advance_loc + 2, 0x3f));
}

static void limits(void) {
  EXPECT(CAUGHT, repeat(DW_CFA_remember_state, 256));
  EXPECT(FATAL(BAD_TABLE), repeat(DW_CFA_remember_state, 257));
  // States that are restored again do not count.
  EXPECT(CAUGHT, repeat(DW_CFA_remember_state, 500), RULES(DW_CFA_def_cfa_offset, 0),
         repeat(DW_CFA_restore_state, 500));
}

void cases(void) {
  malformed();
  incomplete();
  unreadable_places();
  harmless();
  limits();
}
