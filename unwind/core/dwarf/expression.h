/* DWARF expressions, as call frame information uses them (DWARF 5, 2.5 and 6.4.2). */
#pragma once

#include "unwind/core/dwarf/frame.h"
#include "unwind/core/dwarf/reader.h"

/* Real expressions are about ten operations long and three values deep. */
enum { MAX_EXPRESSION_OPERATIONS = 100000, MAX_EXPRESSION_DEPTH = 64 };

enum dwarf_operator {
  DW_OP_addr = 0x03,
  DW_OP_deref = 0x06,
  DW_OP_const1u = 0x08,
  DW_OP_const1s = 0x09,
  DW_OP_const2u = 0x0a,
  DW_OP_const2s = 0x0b,
  DW_OP_const4u = 0x0c,
  DW_OP_const4s = 0x0d,
  DW_OP_const8u = 0x0e,
  DW_OP_const8s = 0x0f,
  DW_OP_constu = 0x10,
  DW_OP_consts = 0x11,
  DW_OP_dup = 0x12,
  DW_OP_drop = 0x13,
  DW_OP_over = 0x14,
  DW_OP_pick = 0x15,
  DW_OP_swap = 0x16,
  DW_OP_rot = 0x17,
  DW_OP_xderef = 0x18,
  DW_OP_abs = 0x19,
  DW_OP_and = 0x1a,
  DW_OP_div = 0x1b,
  DW_OP_minus = 0x1c,
  DW_OP_mod = 0x1d,
  DW_OP_mul = 0x1e,
  DW_OP_neg = 0x1f,
  DW_OP_not = 0x20,
  DW_OP_or = 0x21,
  DW_OP_plus = 0x22,
  DW_OP_plus_uconst = 0x23,
  DW_OP_shl = 0x24,
  DW_OP_shr = 0x25,
  DW_OP_shra = 0x26,
  DW_OP_xor = 0x27,
  DW_OP_bra = 0x28,
  DW_OP_eq = 0x29,
  DW_OP_ge = 0x2a,
  DW_OP_gt = 0x2b,
  DW_OP_le = 0x2c,
  DW_OP_lt = 0x2d,
  DW_OP_ne = 0x2e,
  DW_OP_skip = 0x2f,
  DW_OP_lit0 = 0x30,
  DW_OP_reg0 = 0x50,
  DW_OP_breg0 = 0x70,
  DW_OP_regx = 0x90,
  DW_OP_bregx = 0x92,
  DW_OP_deref_size = 0x94,
  DW_OP_xderef_size = 0x95,
  DW_OP_nop = 0x96,
  DW_OP_GNU_encoded_addr = 0xf1,
};

/* What rules and expressions may read: the frame as it is before the step. */
struct frame_view {
  const struct dwarf_section *section;
  const uncoil_registers *registers;
  const struct memory *memory;
  uint32_t *operations; /* Every evaluation adds its own. */
};

/* A register plus an offset, or the word there: all that signal frames and realigned frames use. */
struct simple_expression {
  uint64_t number, offset; /* The first is no register's if the expression is not like that. */
  bool is_loaded;
};

struct simple_expression dwarf_simplify(const struct dwarf_section *section, uint64_t expression);

/* Evaluates the expression whose length is at the target address `expression`, on a stack that
   starts with `*cfa`, or empty if that is null. */
uncoil_status dwarf_evaluate(const struct frame_view *view, uint64_t expression,
                             const uint64_t *cfa, uint64_t *result);
