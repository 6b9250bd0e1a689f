/* Runs the instructions that compilers emit straight into a site, with no row of rules between. */
#include "unwind/core/site/site.h"

/* All that those instructions can change, and so all that DW_CFA_remember_state has to keep. */
struct frame_state {
  struct saves saves;
  uint64_t cfa_offset, cfa_register;
};

/* Whether it only describes a function's start. DW_CFA_nop pads it to a whole word. */
ALWAYS_INLINE bool has_usual_cie(const struct fde *fde) {
  const struct reader *program = &fde->initial_instructions;
  const uint64_t size = reader_left(program);
  static const char usual[sizeof(uint64_t)] = FIRST_INSTRUCTIONS;
  /* The last word of a CIE is whole, since its header comes before. */
  return size - (sizeof FIRST_INSTRUCTIONS - 1) <= sizeof usual - (sizeof FIRST_INSTRUCTIONS - 1) &&
         load_word(address_of(program->end) - sizeof usual) >> (sizeof usual - size) * CHAR_BIT ==
             load_word(address_of(usual)) &&
         !fde->is_signal_frame && fde->return_column == RETURN_REGISTER &&
         alignments_are_usual(fde->code_alignment, fde->data_alignment);
}

/* DW_CFA_offset, or DW_CFA_restore. */
ALWAYS_INLINE bool set_save(uint8_t opcode, struct reader *code, uint64_t data_alignment,
                            struct saves *saves) {
  const uint64_t number = register_of_column(opcode % DW_CFA_advance_loc);
  if (opcode >= DW_CFA_restore)
    return saves_set(saves, number, saves_get(&FIRST_SAVES, number));
  const uint64_t distance = -read_uleb128(code) * data_alignment;
  return distance != 0 && saves_set(saves, number, distance);
}

bool site_from_usual_fde(const struct fde *fde, uint64_t address, struct site *site) {
  if (!has_usual_cie(fde) || address < fde->start || address > INT64_MAX)
    return false;
  const uint64_t code_alignment = fde->code_alignment, data_alignment = fde->data_alignment;
  struct frame_state state = {FIRST_SAVES, FIRST_CFA_OFFSET, UNCOIL_SP};
  struct frame_state remembered = state;
  bool has_remembered = false;
  struct reader code = {fde->instructions.at, fde->instructions.end, false};
  site->args_size = 0;
  for (int64_t distance = (int64_t)(address - fde->start); code.at != code.end;) {
    const uint8_t opcode = *code.at++;
    if (opcode >= DW_CFA_offset) {
      if (!set_save(opcode, &code, data_alignment, &state.saves))
        return false;
    } else if (opcode >= DW_CFA_advance_loc) {
      if ((distance -= (opcode - DW_CFA_advance_loc) * (int64_t)code_alignment) < 0)
        break;
    } else if (LIKELY(opcode == DW_CFA_def_cfa_offset)) {
      state.cfa_offset = read_uleb128(&code);
    } else if (opcode == DW_CFA_nop) {
      while (reader_left(&code) != 0 && *code.at == DW_CFA_nop)
        code.at++;
    } else if (opcode == DW_CFA_advance_loc1 || opcode == DW_CFA_advance_loc2) {
      const uint64_t units =
          opcode == DW_CFA_advance_loc1 ? read_unsigned(&code, 1) : read_unsigned(&code, 2);
      if ((distance -= (int64_t)(units * code_alignment)) < 0)
        break;
    } else if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_register) {
      state.cfa_register = register_of_column(read_uleb128(&code));
      state.cfa_offset = opcode == DW_CFA_def_cfa ? read_uleb128(&code) : state.cfa_offset;
    } else if (opcode == DW_CFA_remember_state && !has_remembered) {
      remembered = state;
      has_remembered = true;
    } else if (opcode == DW_CFA_restore_state && has_remembered) {
      state = remembered;
      has_remembered = false;
    } else if (opcode == DW_CFA_GNU_args_size) {
      site->args_size = read_uleb128(&code);
    } else if (opcode != DW_CFA_negate_ra_state || !saves_toggle_signing(&state.saves)) {
      return false;
    }
  }
  if (code.failed || !site_set_shape(site, fde, &state.saves, state.cfa_register, state.cfa_offset))
    return false;
  site->fde_bytes_read = (uint32_t)(code.at - fde->record);
  site_set_function(site, fde);
  return true;
}
