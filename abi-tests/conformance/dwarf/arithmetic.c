// The expression operators that compute and branch. EVALUATE shows an expression's value.
#include "../harness/image.h"

// DWARF 4, 2.5.1.4: DW_OP_abs gives the magnitude of a signed value.
TEST(op_abs) {
  EVALUATE(MINUS(5), DW_OP_abs);
  // CHECK: rbx = 5
  EVALUATE(LIT(5), DW_OP_abs);
  // CHECK: rbx = 5
}

// DWARF 4, 2.5.1.4: DW_OP_and is bitwise.
TEST(op_and) {
  EVALUATE(LIT(12), LIT(10), DW_OP_and);
  // CHECK: rbx = 8
}

// DWARF 4, 2.5.1.4: DW_OP_div divides the second entry by the top, signed.
TEST(op_div) {
  EVALUATE(LIT(21), LIT(4), DW_OP_div);
  // CHECK: rbx = 5
  EVALUATE(MINUS(21), LIT(7), DW_OP_div);
  // CHECK: rbx = -3
  EVALUATE(LIT(21), MINUS(7), DW_OP_div);
  // CHECK: rbx = -3
}

// DWARF 4, 2.5.1.4: DW_OP_minus subtracts the top from the second entry.
TEST(op_minus) {
  EVALUATE(LIT(3), LIT(10), DW_OP_minus);
  // CHECK: rbx = -7
}

// DWARF 4, 2.5.1.4: DW_OP_mod gives the second entry modulo the top.
TEST(op_mod) {
  EVALUATE(LIT(23), LIT(5), DW_OP_mod);
  // CHECK: rbx = 3
}

// DWARF 4, 2.5.1.4: What is -7 DW_OP_mod 5?
// Unsigned it is 4; signed, -2 or 3.
READING(op_mod_of_negative) {
  EVALUATE(MINUS(7), LIT(5), DW_OP_mod);
}

// DWARF 4, 2.5.1.4: DW_OP_mul multiplies.
TEST(op_mul) {
  EVALUATE(MINUS(6), LIT(7), DW_OP_mul);
  // CHECK: rbx = -42
}

// DWARF 4, 2.5.1.4: DW_OP_neg negates.
TEST(op_neg) {
  EVALUATE(LIT(6), DW_OP_neg);
  // CHECK: rbx = -6
}

// DWARF 4, 2.5.1.4: DW_OP_not is bitwise.
TEST(op_not) {
  EVALUATE(LIT(6), DW_OP_not);
  // CHECK: rbx = -7
}

// DWARF 4, 2.5.1.4: DW_OP_or is bitwise.
TEST(op_or) {
  EVALUATE(LIT(12), LIT(10), DW_OP_or);
  // CHECK: rbx = 14
}

// DWARF 4, 2.5.1.4: DW_OP_plus adds, and wraps round.
TEST(op_plus) {
  EVALUATE(MINUS(2), LIT(10), DW_OP_plus);
  // CHECK: rbx = 8
}

// DWARF 4, 2.5.1.4: DW_OP_plus_uconst adds an unsigned LEB128 operand.
TEST(op_plus_uconst) {
  EVALUATE(LIT(1), DW_OP_plus_uconst, 0xb9, 0x64);
  // CHECK: rbx = 12858
}

// DWARF 4, 2.5.1.4: DW_OP_shl shifts the second entry left by the top.
TEST(op_shl) {
  EVALUATE(LIT(3), DW_OP_const1u, 40, DW_OP_shl);
  // CHECK: rbx = 0x30000000000
}

// DWARF 4, 2.5.1.4: DW_OP_shr shifts right, filling with zeros.
TEST(op_shr) {
  EVALUATE(MINUS(16), LIT(4), DW_OP_shr);
  // CHECK: rbx = 0xfffffffffffffff
}

// DWARF 4, 2.5.1.4: DW_OP_shra shifts right, keeping the sign.
TEST(op_shra) {
  EVALUATE(MINUS(16), LIT(2), DW_OP_shra);
  // CHECK: rbx = -4
}

// DWARF 4, 2.5.1.4: DW_OP_xor is bitwise.
TEST(op_xor) {
  EVALUATE(LIT(12), LIT(10), DW_OP_xor);
  // CHECK: rbx = 6
}

// Shows false as 10 and true as 11. Whether a register can be given zero has a test of its own.
#define PLUS_TEN(...) EVALUATE(__VA_ARGS__, DW_OP_plus_uconst, 10)
#define COMPARE(opcode)                                                                            \
  PLUS_TEN(LIT(1), LIT(2), opcode);                                                                \
  PLUS_TEN(LIT(2), LIT(2), opcode);                                                                \
  PLUS_TEN(LIT(2), LIT(1), opcode)

// DWARF 4, 2.5.1.5: DW_OP_eq compares the second entry with the top.
TEST(op_eq) {
  COMPARE(DW_OP_eq);
  // CHECK: rbx = 10
  // CHECK: rbx = 11
  // CHECK: rbx = 10
}

// DWARF 4, 2.5.1.5: DW_OP_ne compares the second entry with the top.
TEST(op_ne) {
  COMPARE(DW_OP_ne);
  // CHECK: rbx = 11
  // CHECK: rbx = 10
  // CHECK: rbx = 11
}

// DWARF 4, 2.5.1.5: DW_OP_lt compares the second entry with the top.
TEST(op_lt) {
  COMPARE(DW_OP_lt);
  // CHECK: rbx = 11
  // CHECK: rbx = 10
  // CHECK: rbx = 10
}

// DWARF 4, 2.5.1.5: DW_OP_le compares the second entry with the top.
TEST(op_le) {
  COMPARE(DW_OP_le);
  // CHECK: rbx = 11
  // CHECK: rbx = 11
  // CHECK: rbx = 10
}

// DWARF 4, 2.5.1.5: DW_OP_gt compares the second entry with the top.
TEST(op_gt) {
  COMPARE(DW_OP_gt);
  // CHECK: rbx = 10
  // CHECK: rbx = 10
  // CHECK: rbx = 11
}

// DWARF 4, 2.5.1.5: DW_OP_ge compares the second entry with the top.
TEST(op_ge) {
  COMPARE(DW_OP_ge);
  // CHECK: rbx = 10
  // CHECK: rbx = 11
  // CHECK: rbx = 11
}

// DWARF 4, 2.5.1.5: Comparisons are signed.
TEST(op_comparisons_are_signed) {
  PLUS_TEN(MINUS(1), LIT(1), DW_OP_lt);
  // CHECK: rbx = 11
  PLUS_TEN(MINUS(1), LIT(1), DW_OP_le);
  // CHECK: rbx = 11
  PLUS_TEN(MINUS(1), LIT(1), DW_OP_gt);
  // CHECK: rbx = 10
  PLUS_TEN(MINUS(1), LIT(1), DW_OP_ge);
  // CHECK: rbx = 10
}

// DWARF 4, 2.5.1.5: DW_OP_skip jumps by a signed distance.
TEST(op_skip) {
  EVALUATE(LIT(1), DW_OP_skip, BYTES2(1), LIT(2), DW_OP_neg);
  // CHECK: rbx = -1
  EVALUATE(DW_OP_skip, BYTES2(4), LIT(7), DW_OP_skip, BYTES2(3), DW_OP_skip, BYTES2(-7));
  // CHECK: rbx = 7
}

// DWARF 4, 2.5.1.5: DW_OP_bra pops the top, and jumps unless it is zero.
TEST(op_bra) {
  EVALUATE(LIT(1), LIT(9), DW_OP_bra, BYTES2(1), DW_OP_neg);
  // CHECK: rbx = 1
  EVALUATE(LIT(1), LIT(0), DW_OP_bra, BYTES2(1), DW_OP_neg);
  // CHECK: rbx = -1
}

// DWARF 4, 2.5.1.5: DW_OP_bra can go backwards, to make a loop.
// This doubles 1 ten times.
TEST(op_bra_loop) {
  EVALUATE(LIT(1), LIT(10), DW_OP_swap, LIT(2), DW_OP_mul, DW_OP_swap, LIT(1), DW_OP_minus,
           DW_OP_dup, DW_OP_bra, BYTES2(-10), DW_OP_drop);
  // CHECK: rbx = 1024
}

// DWARF 4, 2.5.1.6: DW_OP_nop does nothing.
TEST(op_nop) {
  EVALUATE(LIT(4), DW_OP_nop);
  // CHECK: rbx = 4
}
