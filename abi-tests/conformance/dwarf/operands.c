// The expression operators that push, move and load values. Each expression is the rule for rbx, so
// its value reaches the landing pad. It starts with the CFA, %rsp in inner, on its stack.
#include "../harness/image.h"

// DWARF 4, 2.5.1.1: DW_OP_lit0 to DW_OP_lit31 push their number.
TEST(op_lit) {
  EVALUATE(LIT(0), DW_OP_not);
  // CHECK: rbx = -1
  EVALUATE(LIT(17));
  // CHECK: rbx = 17
  EVALUATE(LIT(31));
  // CHECK: rbx = 31
}

// DWARF 4, 2.5.1.1: DW_OP_addr pushes an address.
TEST(op_addr) {
  EVALUATE(DW_OP_addr, BYTES8(middle.start));
  // CHECK: rbx = the start of middle
}

// DWARF 4, 2.5.1.1: DW_OP_const1u is not sign-extended.
TEST(op_const1u) {
  EVALUATE(DW_OP_const1u, 0xfe);
  // CHECK: rbx = 254
}

// DWARF 4, 2.5.1.1: DW_OP_const1s is sign-extended.
TEST(op_const1s) {
  EVALUATE(DW_OP_const1s, 0xfe);
  // CHECK: rbx = -2
}

// DWARF 4, 2.5.1.1: DW_OP_const2u is not sign-extended.
TEST(op_const2u) {
  EVALUATE(DW_OP_const2u, BYTES2(0xfedc));
  // CHECK: rbx = 65244
}

// DWARF 4, 2.5.1.1: DW_OP_const2s is sign-extended.
TEST(op_const2s) {
  EVALUATE(DW_OP_const2s, BYTES2(0xfedc));
  // CHECK: rbx = -292
}

// DWARF 4, 2.5.1.1: DW_OP_const4u is not sign-extended.
TEST(op_const4u) {
  EVALUATE(DW_OP_const4u, BYTES4(0xfedcba98));
  // CHECK: rbx = 4275878552
}

// DWARF 4, 2.5.1.1: DW_OP_const4s is sign-extended.
TEST(op_const4s) {
  EVALUATE(DW_OP_const4s, BYTES4(0xfedcba98));
  // CHECK: rbx = -19088744
}

// DWARF 4, 2.5.1.1: DW_OP_const8u pushes eight bytes.
TEST(op_const8u) {
  EVALUATE(DW_OP_const8u, BYTES8(0xfedcba9876543210));
  // CHECK: rbx = 0xfedcba9876543210
}

// DWARF 4, 2.5.1.1: DW_OP_const8s pushes eight bytes.
TEST(op_const8s) {
  EVALUATE(DW_OP_const8s, BYTES8(-0x123456789));
  // CHECK: rbx = 0xfffffffedcba9877
}

// DWARF 4, 2.5.1.1: DW_OP_constu pushes an unsigned LEB128 number, of up to 64 bits.
TEST(op_constu) {
  EVALUATE(DW_OP_constu, 0xb9, 0x64);
  // CHECK: rbx = 12857
  EVALUATE(DW_OP_constu, 0x81, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x01);
  // CHECK: rbx = 0x8000000000000001
}

// DWARF 4, 2.5.1.1: DW_OP_consts pushes a signed LEB128 number, of up to 64 bits.
TEST(op_consts) {
  EVALUATE(DW_OP_consts, 0xff, 0x7e);
  // CHECK: rbx = -129
  EVALUATE(DW_OP_consts, 0x80, 0x80, 0x80, 0x80, 0x80, 0x7f);
  // CHECK: rbx = 0xfffffff800000000
}

// DWARF 4, 2.5.1.2: DW_OP_breg0 to DW_OP_breg31 add a signed offset to a register.
TEST(op_breg) {
  EVALUATE(DW_OP_breg0 + RBX, SLEB(-7));
  // CHECK: rbx = 993
  EVALUATE(DW_OP_breg0 + R15, 0);
  // CHECK: rbx = inner's r15
  EVALUATE(DW_OP_breg0 + RSP, 48);
  // CHECK: rbx = %rsp in inner
}

// DWARF 4, 2.5.1.2: DW_OP_bregx adds a signed offset to a numbered register.
TEST(op_bregx) {
  EVALUATE(DW_OP_bregx, RBX, SLEB(-7));
  // CHECK: rbx = 993
}

// psABI 3.6.2: Register 16 in an expression is the frame's own address, as in every PLT.
TEST(op_breg_of_ip) {
  EVALUATE(DW_OP_breg0 + RETURN_ADDRESS, 0);
  // CHECK: rbx = the return address in specimen
}

// DWARF 4, 2.5.1.3: DW_OP_dup copies the top.
TEST(op_dup) {
  EVALUATE(LIT(3), DW_OP_dup, DW_OP_plus);
  // CHECK: rbx = 6
}

// DWARF 4, 2.5.1.3: DW_OP_drop removes the top.
TEST(op_drop) {
  EVALUATE(LIT(3), LIT(4), DW_OP_drop);
  // CHECK: rbx = 3
}

// DWARF 4, 2.5.1.3: DW_OP_pick copies the entry at an index.
TEST(op_pick) {
  EVALUATE(LIT(3), LIT(4), LIT(5), DW_OP_pick, 2);
  // CHECK: rbx = 3
  EVALUATE(LIT(3), LIT(4), DW_OP_pick, 0);
  // CHECK: rbx = 4
}

// DWARF 4, 2.5.1.3: DW_OP_pick reaches the bottom entry too.
TEST(op_pick_bottom) {
  EVALUATE(LIT(3), DW_OP_pick, 1);
  // CHECK: rbx = %rsp in inner
}

// DWARF 4, 2.5.1.3: DW_OP_over copies the second entry.
TEST(op_over) {
  EVALUATE(LIT(3), LIT(4), DW_OP_over);
  // CHECK: rbx = 3
}

// DWARF 4, 2.5.1.3: DW_OP_swap exchanges the top two.
TEST(op_swap) {
  EVALUATE(LIT(3), LIT(4), DW_OP_swap);
  // CHECK: rbx = 3
  EVALUATE(LIT(3), LIT(4), DW_OP_swap, DW_OP_drop);
  // CHECK: rbx = 4
}

// DWARF 4, 2.5.1.3: DW_OP_rot makes the top the third, the second the top, and the third the second.
TEST(op_rot) {
  EVALUATE(LIT(1), LIT(2), LIT(3), DW_OP_rot);
  // CHECK: rbx = 2
  EVALUATE(LIT(1), LIT(2), LIT(3), DW_OP_rot, DW_OP_drop);
  // CHECK: rbx = 1
  EVALUATE(LIT(1), LIT(2), LIT(3), DW_OP_rot, DW_OP_drop, DW_OP_drop);
  // CHECK: rbx = 3
}

static const uint64_t word = UINT64_C(0x8877665544332281);
#define ADDRESS_OF_WORD DW_OP_const8u, BYTES8(&word)

// DWARF 4, 2.5.1.3: DW_OP_deref loads a word.
TEST(op_deref) {
  EVALUATE(ADDRESS_OF_WORD, DW_OP_deref);
  // CHECK: rbx = 0x8877665544332281
}

// DWARF 4, 2.5.1.3: DW_OP_deref_size loads 1, 2, 4 or 8 bytes, and extends them with zeros.
TEST(op_deref_size) {
  EVALUATE(ADDRESS_OF_WORD, DW_OP_deref_size, 1);
  // CHECK: rbx = 129
  EVALUATE(ADDRESS_OF_WORD, DW_OP_deref_size, 2);
  // CHECK: rbx = 8833
  EVALUATE(ADDRESS_OF_WORD, DW_OP_deref_size, 4);
  // CHECK: rbx = 1144201857
  EVALUATE(ADDRESS_OF_WORD, DW_OP_deref_size, 8);
  // CHECK: rbx = 0x8877665544332281
}

// DWARF 4, 2.5.1.3: DW_OP_deref_size takes any size up to that of an address.
TEST(op_deref_odd_size) {
  EVALUATE(ADDRESS_OF_WORD, DW_OP_deref_size, 3);
  // CHECK: rbx = 3351169
}

// DWARF 4, 2.5.1.3: What does DW_OP_xderef load from address space 0?
// The psABI defines no address spaces.
READING(op_xderef) {
  EVALUATE(LIT(0), ADDRESS_OF_WORD, DW_OP_xderef);
}

// DWARF 4, 2.5.1.3: What does DW_OP_xderef_size load from address space 0?
READING(op_xderef_size) {
  EVALUATE(LIT(0), ADDRESS_OF_WORD, DW_OP_xderef_size, 1);
}

// DWARF 4, 2.6.1.1.2: Does DW_OP_reg3 push rbx, which holds 1000?
// It names a location and is no operator on values, but some tables use it as one.
READING(op_reg) {
  EVALUATE(DW_OP_reg0 + RBX);
}

// DWARF 4, 2.6.1.1.2: Does DW_OP_regx push rbx, which holds 1000?
READING(op_regx) {
  EVALUATE(DW_OP_regx, RBX);
}

// GNU: Does DW_OP_GNU_encoded_addr push its operand, 1234?
// No specification has it.
READING(op_gnu_encoded_addr) {
  EVALUATE(DW_OP_GNU_encoded_addr, DW_EH_PE_udata2, BYTES2(1234));
}
