#include "unwind/core/cache/row.h"

static uint64_t shape_of(const struct rules *rules) {
  if (!rules->has_cfa || rules->cfa_expression != 0 || rules->cfa_offset > MAX_CFA_OFFSET ||
      rules->cfa_offset % sizeof(uint64_t) != 0 ||
      (rules->cfa_register != UNCOIL_RSP && rules->cfa_register != UNCOIL_RBP) ||
      rules->is_signal_frame || rules->return_column != UNCOIL_RIP)
    return ROW_COMPLEX;
  uint64_t shape = rules->cfa_register == UNCOIL_RBP ? ROW_CFA_FROM_RBP : 0;
  if (rules->kind[UNCOIL_RIP] == RULE_UNDEFINED)
    return shape | ROW_OUTERMOST;
  if (rules->kind[UNCOIL_RIP] != RULE_OFFSET || -rules->operand[UNCOIL_RIP] != sizeof(uint64_t))
    return ROW_COMPLEX;

  uint64_t depth = sizeof(uint64_t);
  for (uint32_t rest = rules->mentioned & ~REGISTER_BIT(UNCOIL_RIP); rest != 0; rest &= rest - 1) {
    const int number = __builtin_ctz(rest);
    const bool is_preserved = (REGISTER_BIT(number) & CALLEE_SAVED_REGISTERS) != 0;
    const uint8_t kind = rules->kind[number];
    if (kind == RULE_NONE || kind == (is_preserved ? RULE_SAME_VALUE : RULE_UNDEFINED))
      continue; /* What the calling convention says anyway. */
    const uint64_t distance = -rules->operand[number];
    const uint64_t slot = distance / sizeof(uint64_t);
    if (!is_preserved || kind != RULE_OFFSET || distance % sizeof(uint64_t) != 0 ||
        slot < FIRST_LISTED_SLOT || slot > LAST_LISTED_SLOT)
      return ROW_COMPLEX;
    const uint64_t shift = SHAPE_LIST_SHIFT + (slot - FIRST_LISTED_SLOT) * LIST_ENTRY_BITS;
    if ((shape >> shift & LIST_ENTRY_MASK) != 0)
      return ROW_COMPLEX;
    shape |= (uint64_t)number << shift;
    depth = distance > depth ? distance : depth;
  }
  return shape | depth << SHAPE_DEPTH_SHIFT;
}

uncoil_status row_from_fde(const struct fde *fde, uint64_t address, struct row *row) {
  struct rules rules;
  const uncoil_status status = dwarf_find_rules(fde, address, &rules);
  if (status != UNCOIL_OK)
    return status;
  *row = (struct row){.shape = shape_of(&rules),
                      .cfa_offset = (uint32_t)rules.cfa_offset,
                      .function_start = fde->start,
                      .personality = fde->personality,
                      .lsda = fde->lsda,
                      .args_size = rules.args_size};
  if (fde->personality != 0)
    row->shape |= fde->personality_is_slot ? ROW_ASK | ROW_PERSONALITY_IS_SLOT : ROW_ASK;
  return UNCOIL_OK;
}
