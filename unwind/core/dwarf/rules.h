/* Runs an FDE's instructions to find the row of rules for one address (DWARF 5, 6.4). */
#pragma once

#include "unwind/core/dwarf/fde.h"
#include "unwind/core/dwarf/frame.h"

/* States remembered and not yet restored at the address. Compilers use one. */
enum { MAX_REMEMBERED_STATES = 256 };

enum dwarf_instruction {
  DW_CFA_nop = 0x00,
  DW_CFA_set_loc = 0x01,
  DW_CFA_advance_loc1 = 0x02,
  DW_CFA_advance_loc2 = 0x03,
  DW_CFA_advance_loc4 = 0x04,
  DW_CFA_offset_extended = 0x05,
  DW_CFA_restore_extended = 0x06,
  DW_CFA_undefined = 0x07,
  DW_CFA_same_value = 0x08,
  DW_CFA_register = 0x09,
  DW_CFA_remember_state = 0x0a,
  DW_CFA_restore_state = 0x0b,
  DW_CFA_def_cfa = 0x0c,
  DW_CFA_def_cfa_register = 0x0d,
  DW_CFA_def_cfa_offset = 0x0e,
  DW_CFA_def_cfa_expression = 0x0f,
  DW_CFA_expression = 0x10,
  DW_CFA_offset_extended_sf = 0x11,
  DW_CFA_def_cfa_sf = 0x12,
  DW_CFA_def_cfa_offset_sf = 0x13,
  DW_CFA_val_offset = 0x14,
  DW_CFA_val_offset_sf = 0x15,
  DW_CFA_val_expression = 0x16,
  DW_CFA_negate_ra_state = 0x2d, /* Where return addresses are signed. */
  DW_CFA_GNU_args_size = 0x2e,
  DW_CFA_GNU_negative_offset_extended = 0x2f,
  /* These three hold an operand in their low six bits. */
  DW_CFA_advance_loc = 0x40,
  DW_CFA_offset = 0x80,
  DW_CFA_restore = 0xc0,
};

/* How to find a register's value in the caller, given the rule's operand N. */
enum rule_kind {
  RULE_NONE,           /* The table is silent, so the calling convention decides. */
  RULE_UNDEFINED,      /* Lost. */
  RULE_SAME_VALUE,     /* Unchanged. */
  RULE_OFFSET,         /* *(CFA + N) */
  RULE_VAL_OFFSET,     /* CFA + N */
  RULE_REGISTER,       /* In register N. */
  RULE_EXPRESSION,     /* *(the expression at N) */
  RULE_VAL_EXPRESSION, /* The expression at N. */
};

/* An expression is named by the target address of its length. */
struct rules {
  uint64_t cfa_expression; /* If 0, the CFA is cfa_register + cfa_offset. */
  uint64_t cfa_register, cfa_offset;
  uint64_t args_size;     /* Bytes of pushed arguments, which a landing pad expects to be gone. */
  uint64_t end;           /* Where the next row begins. */
  const uint8_t *read_to; /* No instruction from here on was looked at. */
  uint64_t sign_state; /* 1 if the return address is signed, 0 if not, or an expression for that. */
  uint64_t operand[UNCOIL_REGISTER_COUNT]; /* Not set where the kind is RULE_NONE. */
  register_set mentioned; /* A bit for each register whose kind may be other than RULE_NONE. */
  uint8_t kind[UNCOIL_REGISTER_COUNT]; /* enum rule_kind */
  bool has_cfa;
  bool is_signal_frame;
  uint8_t return_column;
};

static inline uint64_t rules_sign_state(const struct rules *rules) {
  return SIGNS_RETURN_ADDRESSES ? rules->sign_state : 0;
}

/* UNCOIL_OK or UNCOIL_BAD_TABLE. Rules for registers that are not restored are read and dropped. */
uncoil_status dwarf_find_rules(const struct fde *fde, uint64_t address, struct rules *rules);
