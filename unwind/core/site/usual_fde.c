/* Runs the instructions that compilers emit straight into a site, with no row of rules between. */
#include "unwind/core/site/site.h"

/* All that those instructions can change, and so all that DW_CFA_remember_state has to keep. */
struct frame_state {
  uint64_t slots; /* As site_complete takes them. */
  uint64_t cfa_offset;
  uint64_t cfa_register;
};

/* DW_CFA_offset, or DW_CFA_restore. */
ALWAYS_INLINE bool set_slot(uint8_t opcode, struct reader *code, struct frame_state *state) {
  const uint32_t number = opcode % DW_CFA_advance_loc;
  const uint64_t slot = opcode >= DW_CFA_restore ? 0 : read_byte(code);
  if (((uint64_t)CALLEE_SAVED_REGISTERS >> number & 1) == 0 ||
      (opcode < DW_CFA_restore && (slot < FIRST_LISTED_SLOT || slot > LAST_LISTED_SLOT)))
    return false;
  state->slots &= ~((uint64_t)LIST_ENTRY_MASK << number * LIST_ENTRY_BITS);
  state->slots |= slot << number * LIST_ENTRY_BITS;
  return true;
}

bool site_from_usual_fde(const struct fde *fde, uint64_t address, struct site *site) {
  if (!fde->has_usual_cie || address < fde->start)
    return false;
  struct frame_state state = {0, SLOT_BYTES, UNCOIL_RSP};
  struct frame_state remembered = state;
  bool has_remembered = false;
  struct reader code = {fde->instructions.at, fde->instructions.end, false};
  site->args_size = 0;
  /* The LSDA is read next, and is as far from the CPU as the FDE was. */
  __builtin_prefetch(pointer_at(fde->lsda != 0 ? fde->lsda : address_of(fde)));
  for (int64_t distance = (int64_t)(address - fde->start); code.at != code.end;) {
    const uint8_t opcode = *code.at++;
    if (opcode >= DW_CFA_offset) {
      if (!set_slot(opcode, &code, &state))
        return false;
    } else if (opcode >= DW_CFA_advance_loc) {
      if ((distance -= opcode - DW_CFA_advance_loc) < 0)
        break;
    } else if (LIKELY(opcode == DW_CFA_def_cfa_offset)) {
      state.cfa_offset = read_uleb128(&code);
    } else if (opcode == DW_CFA_nop) {
      while (reader_left(&code) != 0 && *code.at == DW_CFA_nop)
        code.at++;
    } else if (opcode == DW_CFA_advance_loc1 || opcode == DW_CFA_advance_loc2) {
      distance -= (int64_t)(opcode == DW_CFA_advance_loc1 ? read_unsigned(&code, 1)
                                                          : read_unsigned(&code, 2));
      if (distance < 0)
        break;
    } else if (opcode == DW_CFA_def_cfa_register) {
      state.cfa_register = read_uleb128(&code);
    } else if (opcode == DW_CFA_def_cfa) {
      state.cfa_register = read_uleb128(&code);
      state.cfa_offset = read_uleb128(&code);
    } else if (opcode == DW_CFA_remember_state && !has_remembered) {
      remembered = state;
      has_remembered = true;
    } else if (opcode == DW_CFA_restore_state && has_remembered) {
      state = remembered;
      has_remembered = false;
    } else if (opcode == DW_CFA_GNU_args_size) {
      site->args_size = read_uleb128(&code);
    } else {
      return false;
    }
  }
  if (code.failed || state.cfa_offset > UINT32_MAX || fde->end > INT64_MAX ||
      (state.cfa_register != UNCOIL_RSP && state.cfa_register != UNCOIL_RBP))
    return false;
  site->cfa_offset = (uint32_t)state.cfa_offset;
  site_complete(fde, state.cfa_register == UNCOIL_RBP ? SITE_CFA_FROM_RBP : 0, state.slots, site);
  return true;
}
