/* Runs the instructions that compilers emit straight into a site, with no row of rules between. */
#include "unwind/core/site/site.h"

/* All that those instructions can change, and so all that DW_CFA_remember_state has to keep. */
struct frame_state {
  struct saves saves;
  uint64_t cfa_offset, cfa_register;
};

struct decoder {
  struct frame_state now;
  struct saves initial; /* What the CIE left, for DW_CFA_restore. */
  int64_t distance;     /* From the current row to the address, in bytes. */
  uint64_t args_size;
};

/* False at any other instruction. */
ALWAYS_INLINE bool run(const struct fde *fde, const struct reader *program,
                       struct decoder *decoder) {
  struct frame_state *now = &decoder->now;
  struct frame_state remembered = *now;
  bool has_remembered = false;
  struct reader code = {program->at, program->end, false};
  while (code.at != code.end && decoder->distance >= 0) {
    const uint8_t opcode = *code.at++;
    const uint8_t low_bits = opcode % DW_CFA_advance_loc;
    if (opcode >= DW_CFA_offset) {
      const uint64_t number = register_of_column(low_bits);
      const bool restores = opcode >= DW_CFA_restore;
      const uint64_t distance = restores ? saves_get(&decoder->initial, number)
                                         : -read_uleb128(&code) * fde->data_alignment;
      if ((distance == 0 && !restores) || !saves_set(&now->saves, number, distance))
        return false;
    } else if (opcode >= DW_CFA_advance_loc) {
      decoder->distance -= low_bits * (int64_t)fde->code_alignment;
    } else if (LIKELY(opcode == DW_CFA_def_cfa_offset)) {
      now->cfa_offset = read_uleb128(&code);
    } else if (opcode == DW_CFA_nop) {
      while (reader_left(&code) != 0 && *code.at == DW_CFA_nop)
        code.at++;
    } else if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_register) {
      now->cfa_register = register_of_column(read_uleb128(&code));
      now->cfa_offset = opcode == DW_CFA_def_cfa ? read_uleb128(&code) : now->cfa_offset;
    } else if (opcode == DW_CFA_advance_loc1 || opcode == DW_CFA_advance_loc2) {
      const uint64_t units =
          opcode == DW_CFA_advance_loc1 ? read_unsigned(&code, 1) : read_unsigned(&code, 2);
      decoder->distance -= (int64_t)(units * fde->code_alignment);
    } else if (opcode == DW_CFA_remember_state && !has_remembered) {
      remembered = *now;
      has_remembered = true;
    } else if (opcode == DW_CFA_restore_state && has_remembered) {
      *now = remembered;
      has_remembered = false;
    } else if (opcode == DW_CFA_GNU_args_size) {
      decoder->args_size = read_uleb128(&code);
    } else {
      return false;
    }
  }
  return !code.failed;
}

bool site_from_usual_fde(const struct fde *fde, uint64_t address, struct site *site) {
  if (fde->is_signal_frame || fde->return_column != RETURN_REGISTER ||
      fde->code_alignment > UINT8_MAX || address < fde->start || address > INT64_MAX)
    return false;
  struct decoder decoder = {.now.cfa_register = UNCOIL_REGISTER_COUNT,
                            .distance = (int64_t)(address - fde->start)};
  if (!run(fde, &fde->initial_instructions, &decoder))
    return false;
  decoder.initial = decoder.now.saves;
  if (!run(fde, &fde->instructions, &decoder) ||
      !site_set_shape(site, &decoder.now.saves, decoder.now.cfa_register, decoder.now.cfa_offset))
    return false;
  site->args_size = decoder.args_size;
  site_set_function(site, fde);
  return true;
}
