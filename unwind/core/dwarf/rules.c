#include "unwind/core/dwarf/rules.h"

/* Where an FDE's program has got to. These outlast DW_CFA_restore_state. */
struct progress {
  const struct fde *fde;
  const struct rules *initial; /* What the CIE left, for DW_CFA_restore. */
  struct reader code;
  uint64_t location;
  uint64_t args_size; /* As GCC emits it: no part of the remembered state. */
};

ALWAYS_INLINE void advance(struct progress *progress, uint64_t units) {
  uint64_t distance;
  if (__builtin_mul_overflow(units, progress->fde->code_alignment, &distance) ||
      __builtin_add_overflow(progress->location, distance, &progress->location))
    progress->location = UINT64_MAX;
}

ALWAYS_INLINE uint64_t read_expression(struct progress *progress) {
  const uint64_t address = section_address(&progress->fde->section, progress->code.at);
  read_block(&progress->code, read_uleb128(&progress->code));
  return address;
}

ALWAYS_INLINE void set_rule(struct rules *rules, uint64_t number, enum rule_kind kind,
                            uint64_t operand) {
  if (SIGNS_RETURN_ADDRESSES && number == SIGN_STATE_REGISTER)
    rules->sign_state = kind == RULE_VAL_EXPRESSION ? operand : 0;
  if (number >= UNCOIL_REGISTER_COUNT)
    return;
  rules->mentioned |= REGISTER_BIT(number);
  rules->kind[number] = (uint8_t)kind;
  rules->operand[number] = operand;
}

ALWAYS_INLINE void restore_rule(const struct rules *initial, uint64_t number, struct rules *rules) {
  if (number < UNCOIL_REGISTER_COUNT && (initial->mentioned & REGISTER_BIT(number)) != 0)
    set_rule(rules, number, initial->kind[number], initial->operand[number]);
  else
    set_rule(rules, number, RULE_NONE, 0);
}

/* The instructions whose first operand is a register. */
ALWAYS_INLINE void execute_on_register(uint8_t opcode, struct progress *progress,
                                       struct rules *rules) {
  struct reader *code = &progress->code;
  const uint64_t number = register_of_column(read_uleb128(code));
  const uint64_t factor = progress->fde->data_alignment;
  if (opcode == DW_CFA_offset_extended || opcode == DW_CFA_offset_extended_sf) {
    set_rule(rules, number, RULE_OFFSET,
             read_leb128(code, opcode == DW_CFA_offset_extended_sf) * factor);
  } else if (opcode == DW_CFA_GNU_negative_offset_extended) {
    set_rule(rules, number, RULE_OFFSET, -read_uleb128(code) * factor);
  } else if (opcode == DW_CFA_val_offset || opcode == DW_CFA_val_offset_sf) {
    set_rule(rules, number, RULE_VAL_OFFSET,
             read_leb128(code, opcode == DW_CFA_val_offset_sf) * factor);
  } else if (opcode == DW_CFA_undefined || opcode == DW_CFA_same_value) {
    set_rule(rules, number, opcode == DW_CFA_undefined ? RULE_UNDEFINED : RULE_SAME_VALUE, 0);
  } else if (opcode == DW_CFA_register) {
    set_rule(rules, number, RULE_REGISTER, register_of_column(read_uleb128(code)));
  } else if (opcode == DW_CFA_expression) {
    set_rule(rules, number, RULE_EXPRESSION, read_expression(progress));
  } else if (opcode == DW_CFA_val_expression) {
    set_rule(rules, number, RULE_VAL_EXPRESSION, read_expression(progress));
  } else if (opcode == DW_CFA_restore_extended) {
    restore_rule(progress->initial, number, rules);
  } else if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
             opcode == DW_CFA_def_cfa_register) {
    if (opcode != DW_CFA_def_cfa_register)
      rules->cfa_offset =
          opcode == DW_CFA_def_cfa ? read_uleb128(code) : read_sleb128(code) * factor;
    /* DWARF forbids the last of those after an expression, but hand-written assembly does it. */
    rules->cfa_register = number;
    rules->cfa_expression = 0;
    rules->has_cfa = true;
  } else {
    reader_fail(code);
  }
}

/* Runs one instruction and gives its opcode. Remembering and restoring are left to the caller. */
ALWAYS_INLINE uint8_t execute(struct progress *progress, struct rules *rules) {
  const struct fde *fde = progress->fde;
  struct reader *code = &progress->code;
  const uint8_t opcode = read_byte(code);
  const uint8_t low_bits = opcode & (DW_CFA_advance_loc - 1);
  if (opcode >= DW_CFA_restore) {
    restore_rule(progress->initial, register_of_column(low_bits), rules);
  } else if (opcode >= DW_CFA_offset) {
    set_rule(rules, register_of_column(low_bits), RULE_OFFSET,
             read_uleb128(code) * fde->data_alignment);
  } else if (opcode >= DW_CFA_advance_loc) {
    advance(progress, low_bits);
  } else if (opcode == DW_CFA_def_cfa_offset) {
    rules->cfa_offset = read_uleb128(code);
  } else if (opcode == DW_CFA_advance_loc1) {
    advance(progress, read_byte(code));
  } else if (opcode == DW_CFA_advance_loc2 || opcode == DW_CFA_advance_loc4) {
    advance(progress,
            opcode == DW_CFA_advance_loc2 ? read_unsigned(code, 2) : read_unsigned(code, 4));
  } else if (opcode == DW_CFA_def_cfa_offset_sf) {
    rules->cfa_offset = read_sleb128(code) * fde->data_alignment;
  } else if (opcode == DW_CFA_def_cfa_expression) {
    rules->cfa_expression = read_expression(progress);
    rules->has_cfa = true;
  } else if (opcode == DW_CFA_set_loc) {
    progress->location =
        read_encoded_pointer(code, fde->pointer_encoding, &fde->section, fde->start);
  } else if (opcode == DW_CFA_GNU_args_size) {
    progress->args_size = read_uleb128(code);
  } else if (SIGNS_RETURN_ADDRESSES && opcode == DW_CFA_negate_ra_state) {
    rules->sign_state = rules->sign_state == 0;
  } else if (opcode != DW_CFA_nop && opcode != DW_CFA_remember_state &&
             opcode != DW_CFA_restore_state) {
    execute_on_register(opcode, progress, rules);
  }
  return opcode;
}

ALWAYS_INLINE bool applies_to(const struct progress *progress, uint64_t address) {
  return reader_left(&progress->code) != 0 && progress->location <= address;
}

/* A state that is restored before the address hides every rule in between, and one that is not is
   never needed. So we look ahead and keep no stack of rows, which a signal stack could not hold. */
static NOINLINE bool skip_to_restore(uint64_t address, struct progress *progress) {
  struct rules unwanted;
  unwanted.mentioned = 0;
  unwanted.sign_state = 0;
  for (uint64_t depth = 1; applies_to(progress, address);) {
    const uint8_t opcode = execute(progress, &unwanted);
    depth += opcode == DW_CFA_remember_state;
    if (opcode == DW_CFA_restore_state && --depth == 0)
      return true;
  }
  return false;
}

ALWAYS_INLINE bool run(uint64_t address, struct progress *progress, struct rules *rules) {
  for (uint32_t remembered = 0; applies_to(progress, address);) {
    const uint8_t opcode = execute(progress, rules);
    if (opcode == DW_CFA_restore_state)
      return false; /* Any that has a partner was skipped with it. */
    if (opcode != DW_CFA_remember_state)
      continue;
    struct progress ahead = *progress;
    if (skip_to_restore(address, &ahead))
      *progress = ahead;
    else if (++remembered > MAX_REMEMBERED_STATES)
      return false;
  }
  return !progress->code.failed;
}

uncoil_status dwarf_find_rules(const struct fde *fde, uint64_t address, struct rules *rules) {
  rules->cfa_expression = rules->cfa_register = rules->cfa_offset = rules->sign_state = 0;
  rules->mentioned = 0;
  __builtin_memset(rules->kind, RULE_NONE, sizeof rules->kind);
  rules->has_cfa = false;
  rules->is_signal_frame = fde->is_signal_frame;
  rules->return_column = fde->return_column;

  struct rules initial;
  struct progress progress = {fde, &initial, .location = fde->start};
  const struct reader *const programs[] = {&fde->initial_instructions, &fde->instructions};
  for (size_t i = 0; i < COUNT_OF(programs); i++) {
    initial.mentioned = rules->mentioned;
    for (register_set rest = rules->mentioned; rest != 0; rest &= rest - 1) {
      initial.kind[first_register(rest)] = rules->kind[first_register(rest)];
      initial.operand[first_register(rest)] = rules->operand[first_register(rest)];
    }
    progress.code = (struct reader){programs[i]->at, programs[i]->end, false};
    if (!run(address, &progress, rules))
      return UNCOIL_BAD_TABLE;
  }
  rules->args_size = progress.args_size;
  rules->read_to = progress.code.at;
  rules->end =
      progress.location > address && progress.location < fde->end ? progress.location : fde->end;
  return UNCOIL_OK;
}
