// The constants of DWARF 4 (7.7.1, 7.23) and the LSB (10.5), and their operands as bytes.
#ifndef CONFORMANCE_DWARF_H
#define CONFORMANCE_DWARF_H

#include <stdint.h>

// clang-format off
enum {
  DW_CFA_nop, DW_CFA_set_loc, DW_CFA_advance_loc1, DW_CFA_advance_loc2, DW_CFA_advance_loc4,
  DW_CFA_offset_extended, DW_CFA_restore_extended, DW_CFA_undefined, DW_CFA_same_value,
  DW_CFA_register, DW_CFA_remember_state, DW_CFA_restore_state, DW_CFA_def_cfa,
  DW_CFA_def_cfa_register, DW_CFA_def_cfa_offset, DW_CFA_def_cfa_expression, DW_CFA_expression,
  DW_CFA_offset_extended_sf, DW_CFA_def_cfa_sf, DW_CFA_def_cfa_offset_sf, DW_CFA_val_offset,
  DW_CFA_val_offset_sf, DW_CFA_val_expression,
  DW_CFA_GNU_args_size = 0x2e, DW_CFA_GNU_negative_offset_extended,
  DW_CFA_advance_loc = 0x40, DW_CFA_offset = 0x80, DW_CFA_restore = 0xc0
};

enum {
  DW_OP_addr = 0x03,
  DW_OP_deref = 0x06,
  DW_OP_const1u = 0x08, DW_OP_const1s, DW_OP_const2u, DW_OP_const2s, DW_OP_const4u, DW_OP_const4s,
  DW_OP_const8u, DW_OP_const8s, DW_OP_constu, DW_OP_consts, DW_OP_dup, DW_OP_drop, DW_OP_over,
  DW_OP_pick, DW_OP_swap, DW_OP_rot, DW_OP_xderef, DW_OP_abs, DW_OP_and, DW_OP_div, DW_OP_minus,
  DW_OP_mod, DW_OP_mul, DW_OP_neg, DW_OP_not, DW_OP_or, DW_OP_plus, DW_OP_plus_uconst, DW_OP_shl,
  DW_OP_shr, DW_OP_shra, DW_OP_xor, DW_OP_bra, DW_OP_eq, DW_OP_ge, DW_OP_gt, DW_OP_le, DW_OP_lt,
  DW_OP_ne, DW_OP_skip, DW_OP_lit0,
  DW_OP_reg0 = 0x50,
  DW_OP_breg0 = 0x70,
  DW_OP_regx = 0x90, DW_OP_fbreg, DW_OP_bregx, DW_OP_piece, DW_OP_deref_size, DW_OP_xderef_size,
  DW_OP_nop,
  DW_OP_call_frame_cfa = 0x9c,
  DW_OP_GNU_encoded_addr = 0xf1
};

enum {
  DW_EH_PE_absptr, DW_EH_PE_uleb128, DW_EH_PE_udata2, DW_EH_PE_udata4, DW_EH_PE_udata8,
  DW_EH_PE_sleb128 = 0x09, DW_EH_PE_sdata2, DW_EH_PE_sdata4, DW_EH_PE_sdata8,
  DW_EH_PE_pcrel = 0x10, DW_EH_PE_textrel = 0x20, DW_EH_PE_datarel = 0x30, DW_EH_PE_funcrel = 0x40,
  DW_EH_PE_aligned = 0x50, DW_EH_PE_indirect = 0x80, DW_EH_PE_omit = 0xff
};
// clang-format on

#define BYTE1(value) ((uint8_t)(uint64_t)(value))
#define BYTES2(value) BYTE1(value), BYTE1((uint64_t)(value) >> 8)
#define BYTES4(value) BYTES2(value), BYTES2((uint64_t)(value) >> 16)
#define BYTES8(value) BYTES4(value), BYTES4((uint64_t)(value) >> 32)
// A number from -64 to 63 as signed LEB128.
#define SLEB(value) ((uint8_t)((value)&0x7f))
#define LIT(value) (DW_OP_lit0 + (value))
#define MINUS(value) DW_OP_const1s, BYTE1(-(value))
// An expression with its length in front.
#define BLOCK(...) sizeof((const uint8_t[]){__VA_ARGS__}), __VA_ARGS__

#endif
