#include "unwind/step/row.h"

/* Where the shape keeps each callee-saved register's slot; 0 for the other registers. */
static const uint8_t byte_of_register[UNCOIL_REGISTER_COUNT] = {
    [UNCOIL_RBX] = SHAPE_RBX,     [UNCOIL_RBP] = SHAPE_RBP,     [UNCOIL_R12] = SHAPE_R12,
    [UNCOIL_R13] = SHAPE_R12 + 1, [UNCOIL_R14] = SHAPE_R12 + 2, [UNCOIL_R15] = SHAPE_R12 + 3};

static uint64_t shape_of(const struct rules *rules) {
  if (!rules->has_cfa || rules->cfa_expression != 0 || rules->cfa_offset > UINT32_MAX ||
      (rules->cfa_register != UNCOIL_RSP && rules->cfa_register != UNCOIL_RBP) ||
      rules->is_signal_frame || rules->return_column != UNCOIL_RIP)
    return ROW_COMPLEX;
  uint64_t shape = rules->cfa_register == UNCOIL_RBP ? ROW_CFA_FROM_RBP : 0;
  if (rules->kind[UNCOIL_RIP] == RULE_UNDEFINED)
    return shape | ROW_OUTERMOST;
  if (rules->kind[UNCOIL_RIP] != RULE_OFFSET || -rules->operand[UNCOIL_RIP] != sizeof(uint64_t))
    return ROW_COMPLEX;

  uint64_t deepest = 1;
  for (uint32_t rest = rules->mentioned & ~REGISTER_BIT(UNCOIL_RIP); rest != 0; rest &= rest - 1) {
    const int number = __builtin_ctz(rest);
    const uint8_t byte = byte_of_register[number];
    const uint8_t kind = rules->kind[number];
    if (kind == RULE_NONE || kind == (byte != 0 ? RULE_SAME_VALUE : RULE_UNDEFINED))
      continue; /* What the calling convention says anyway. */
    const uint64_t distance = -rules->operand[number];
    const uint64_t slot = distance / sizeof(uint64_t);
    if (byte == 0 || kind != RULE_OFFSET || distance % sizeof(uint64_t) != 0 || slot == 0 ||
        slot > UINT8_MAX)
      return ROW_COMPLEX;
    shape |= slot << 8 * byte;
    deepest = slot > deepest ? slot : deepest;
  }
  return shape | deepest << 8 * SHAPE_DEEPEST_SLOT;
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
