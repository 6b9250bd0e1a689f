#include "unwind/core/dwarf/rules.h"

/* Where an FDE's program has got to. These outlast DW_CFA_restore_state. */
struct progress {
  struct reader code;
  uint64_t location;
  uint64_t args_size; /* As GCC emits it: no part of the remembered state. */
};

/* The instructions, reduced to what they do to a row. */
struct change {
  enum {
    CHANGE_NOTHING,
    CHANGE_RULE,
    CHANGE_RULE_TO_INITIAL,
    CHANGE_CFA,
    CHANGE_CFA_REGISTER,
    CHANGE_CFA_OFFSET,
    CHANGE_CFA_EXPRESSION,
    CHANGE_REMEMBER,
    CHANGE_RESTORE,
  } what;
  enum rule_kind kind;
  uint64_t number, operand; /* The first is a register's. */
};

ALWAYS_INLINE struct change advance(const struct fde *fde, struct progress *progress,
                                    uint64_t units) {
  uint64_t distance;
  if (__builtin_mul_overflow(units, fde->code_alignment, &distance) ||
      __builtin_add_overflow(progress->location, distance, &progress->location))
    progress->location = UINT64_MAX;
  return (struct change){.what = CHANGE_NOTHING};
}

ALWAYS_INLINE uint64_t read_expression(const struct fde *fde, struct reader *code) {
  const uint64_t address = section_address(&fde->section, code->at);
  read_block(code, read_uleb128(code));
  return address;
}

/* The instructions whose first operand is a register. */
ALWAYS_INLINE struct change decode_with_register(const struct fde *fde, struct reader *code,
                                                 uint8_t opcode) {
  const uint64_t number = register_of_column(read_uleb128(code));
  const uint64_t factor = fde->data_alignment;
  switch (opcode) {
  case DW_CFA_offset_extended:
    return (struct change){CHANGE_RULE, RULE_OFFSET, number, read_uleb128(code) * factor};
  case DW_CFA_offset_extended_sf:
    return (struct change){CHANGE_RULE, RULE_OFFSET, number, read_sleb128(code) * factor};
  case DW_CFA_GNU_negative_offset_extended:
    return (struct change){CHANGE_RULE, RULE_OFFSET, number, -read_uleb128(code) * factor};
  case DW_CFA_val_offset:
    return (struct change){CHANGE_RULE, RULE_VAL_OFFSET, number, read_uleb128(code) * factor};
  case DW_CFA_val_offset_sf:
    return (struct change){CHANGE_RULE, RULE_VAL_OFFSET, number, read_sleb128(code) * factor};
  case DW_CFA_undefined:
    return (struct change){CHANGE_RULE, RULE_UNDEFINED, number, 0};
  case DW_CFA_same_value:
    return (struct change){CHANGE_RULE, RULE_SAME_VALUE, number, 0};
  case DW_CFA_register:
    return (struct change){CHANGE_RULE, RULE_REGISTER, number,
                           register_of_column(read_uleb128(code))};
  case DW_CFA_expression:
    return (struct change){CHANGE_RULE, RULE_EXPRESSION, number, read_expression(fde, code)};
  case DW_CFA_val_expression:
    return (struct change){CHANGE_RULE, RULE_VAL_EXPRESSION, number, read_expression(fde, code)};
  case DW_CFA_restore_extended:
    return (struct change){CHANGE_RULE_TO_INITIAL, RULE_NONE, number, 0};
  case DW_CFA_def_cfa:
    return (struct change){CHANGE_CFA, RULE_NONE, number, read_uleb128(code)};
  case DW_CFA_def_cfa_sf:
    return (struct change){CHANGE_CFA, RULE_NONE, number, read_sleb128(code) * factor};
  case DW_CFA_def_cfa_register:
    return (struct change){CHANGE_CFA_REGISTER, RULE_NONE, number, 0};
  default:
    return (struct change){CHANGE_NOTHING, RULE_NONE, 0, reader_fail(code)};
  }
}

ALWAYS_INLINE struct change decode(const struct fde *fde, struct progress *progress) {
  struct reader *code = &progress->code;
  const uint8_t opcode = read_byte(code);
  const uint8_t low_bits = opcode & (DW_CFA_advance_loc - 1);
  const uint64_t factor = fde->data_alignment;
  if (opcode >= DW_CFA_restore)
    return (struct change){CHANGE_RULE_TO_INITIAL, RULE_NONE, register_of_column(low_bits), 0};
  if (opcode >= DW_CFA_offset)
    return (struct change){CHANGE_RULE, RULE_OFFSET, register_of_column(low_bits),
                           read_uleb128(code) * factor};
  if (opcode >= DW_CFA_advance_loc)
    return advance(fde, progress, low_bits);
  switch (opcode) {
  case DW_CFA_advance_loc1:
    return advance(fde, progress, read_unsigned(code, 1));
  case DW_CFA_advance_loc2:
    return advance(fde, progress, read_unsigned(code, 2));
  case DW_CFA_advance_loc4:
    return advance(fde, progress, read_unsigned(code, 4));
  case DW_CFA_def_cfa_offset:
    return (struct change){.what = CHANGE_CFA_OFFSET, .operand = read_uleb128(code)};
  case DW_CFA_def_cfa_offset_sf:
    return (struct change){.what = CHANGE_CFA_OFFSET, .operand = read_sleb128(code) * factor};
  case DW_CFA_def_cfa_expression:
    return (struct change){.what = CHANGE_CFA_EXPRESSION, .operand = read_expression(fde, code)};
  case DW_CFA_remember_state:
    return (struct change){.what = CHANGE_REMEMBER};
  case DW_CFA_restore_state:
    return (struct change){.what = CHANGE_RESTORE};
  case DW_CFA_set_loc:
    progress->location =
        read_encoded_pointer(code, fde->pointer_encoding, &fde->section, fde->start);
    break;
  case DW_CFA_GNU_args_size:
    progress->args_size = read_uleb128(code);
    break;
  case DW_CFA_nop:
    break;
  default:
    if (SIGNS_RETURN_ADDRESSES && opcode == DW_CFA_negate_ra_state)
      return (struct change){CHANGE_RULE, RULE_NONE, SIGN_STATE_REGISTER, 1};
    return decode_with_register(fde, code, opcode);
  }
  return (struct change){.what = CHANGE_NOTHING};
}

ALWAYS_INLINE bool applies_to(const struct progress *progress, uint64_t address) {
  return reader_left(&progress->code) != 0 && progress->location <= address;
}

/* A state that is restored before the address hides every rule in between, and one that is not is
   never needed. So we look ahead and keep no stack of rows, which a signal stack could not hold. */
static NOINLINE bool skip_to_restore(const struct fde *fde, uint64_t address,
                                     struct progress *progress) {
  for (uint64_t depth = 1; applies_to(progress, address);) {
    const struct change change = decode(fde, progress);
    if (change.what == CHANGE_REMEMBER)
      depth++;
    if (change.what == CHANGE_RESTORE && --depth == 0)
      return true;
  }
  return false;
}

/* The rules that the CIE left, for DW_CFA_restore. Only those in `mentioned` are filled in. */
struct initial_rules {
  register_set mentioned;
  uint8_t kind[UNCOIL_REGISTER_COUNT];
  uint64_t operand[UNCOIL_REGISTER_COUNT];
};

static void keep_initial(const struct rules *rules, struct initial_rules *initial) {
  initial->mentioned = rules->mentioned;
  for (register_set rest = rules->mentioned; rest != 0; rest &= rest - 1) {
    initial->kind[first_register(rest)] = rules->kind[first_register(rest)];
    initial->operand[first_register(rest)] = rules->operand[first_register(rest)];
  }
}

/* DW_CFA_negate_ra_state comes as no rule, with an operand of 1. */
ALWAYS_INLINE uint64_t sign_state_after(uint64_t state, struct change change) {
  if (change.kind == RULE_VAL_EXPRESSION)
    return change.operand;
  return change.kind == RULE_NONE && change.operand == 1 && state == 0;
}

ALWAYS_INLINE bool run(const struct fde *fde, uint64_t address, struct progress *progress,
                       const struct initial_rules *initial, struct rules *rules) {
  for (uint32_t remembered = 0; applies_to(progress, address);) {
    struct change change = decode(fde, progress);
    switch (change.what) {
    case CHANGE_NOTHING:
      break;
    case CHANGE_RULE_TO_INITIAL:
    case CHANGE_RULE:
      if (SIGNS_RETURN_ADDRESSES && change.number == SIGN_STATE_REGISTER)
        rules->sign_state = sign_state_after(rules->sign_state, change);
      if (change.number >= UNCOIL_REGISTER_COUNT)
        break;
      if (change.what == CHANGE_RULE_TO_INITIAL &&
          (initial->mentioned & REGISTER_BIT(change.number)) != 0) {
        change.kind = initial->kind[change.number];
        change.operand = initial->operand[change.number];
      }
      rules->mentioned |= REGISTER_BIT(change.number);
      rules->kind[change.number] = (uint8_t)change.kind;
      rules->operand[change.number] = change.operand;
      break;
    case CHANGE_CFA:
      rules->cfa_offset = change.operand;
      __attribute__((fallthrough));
    case CHANGE_CFA_REGISTER:
      /* DWARF forbids this after an expression, but hand-written assembly does it. */
      rules->cfa_register = change.number;
      rules->cfa_expression = 0;
      rules->has_cfa = true;
      break;
    case CHANGE_CFA_OFFSET:
      rules->cfa_offset = change.operand;
      break;
    case CHANGE_CFA_EXPRESSION:
      rules->cfa_expression = change.operand;
      rules->has_cfa = true;
      break;
    case CHANGE_REMEMBER: {
      struct progress ahead = *progress;
      if (skip_to_restore(fde, address, &ahead))
        *progress = ahead;
      else if (++remembered > MAX_REMEMBERED_STATES)
        return false;
      break;
    }
    case CHANGE_RESTORE:
      return false; /* Any that has a partner was skipped with it. */
    }
  }
  return !progress->code.failed;
}

uncoil_status dwarf_find_rules(const struct fde *fde, uint64_t address, struct rules *rules) {
  rules->cfa_expression = rules->cfa_register = rules->cfa_offset = 0;
  rules->mentioned = 0;
  if (SIGNS_RETURN_ADDRESSES)
    rules->sign_state = 0;
  __builtin_memset(rules->kind, RULE_NONE, sizeof rules->kind);
  rules->has_cfa = false;
  rules->is_signal_frame = fde->is_signal_frame;
  rules->return_column = fde->return_column;

  struct initial_rules initial;
  struct progress progress = {.location = fde->start};
  const struct reader *const programs[] = {&fde->initial_instructions, &fde->instructions};
  for (size_t i = 0; i < COUNT_OF(programs); i++) {
    keep_initial(rules, &initial);
    progress.code = (struct reader){programs[i]->at, programs[i]->end, false};
    if (!run(fde, address, &progress, &initial, rules))
      return UNCOIL_BAD_TABLE;
  }
  rules->args_size = progress.args_size;
  rules->end =
      progress.location > address && progress.location < fde->end ? progress.location : fde->end;
  return UNCOIL_OK;
}
