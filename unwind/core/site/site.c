#include "unwind/core/site/site.h"

#include "unwind/core/dwarf/expression.h"

/* If an expression is a register plus an offset, or else the word there: that offset. If not, 1. */
static uint64_t offset_from(const struct fde *fde, uint64_t expression, uint32_t base,
                            bool is_loaded) {
  const struct simple_expression simple = dwarf_simplify(&fde->section, expression);
  return simple.number == base && simple.is_loaded == is_loaded ? simple.offset : 1;
}

static bool is_kernels_signal_frame(const struct fde *fde, const struct rules *rules) {
  const uint64_t ucontext = ucontext_at(0);
  bool is = rules->return_column == UNCOIL_PC && rules->cfa_expression != 0 &&
            offset_from(fde, rules->cfa_expression, UNCOIL_SP, true) ==
                place_in_ucontext(ucontext, UNCOIL_SP);
  for (uint32_t number = 0; is && number < UNCOIL_REGISTER_COUNT; number++)
    is = rules->kind[number] == RULE_EXPRESSION &&
         offset_from(fde, rules->operand[number], UNCOIL_SP, false) ==
             place_in_ucontext(ucontext, number);
  return is;
}

/* If the CFA is an expression, all but the return address must be saved near the frame pointer. */
static bool saves_from_rules(const struct fde *fde, const struct rules *rules,
                             struct saves *saves) {
  for (register_set rest = rules->mentioned; rest != 0; rest &= rest - 1) {
    const uint32_t number = first_register(rest);
    const uint8_t kind = rules->kind[number];
    const bool is_preserved = (REGISTER_BIT(number) & CALLEE_SAVED_REGISTERS) != 0;
    if (kind == RULE_NONE || (is_preserved && kind == RULE_SAME_VALUE))
      continue; /* What the calling convention says anyway. */
    const bool is_near_fp = rules->cfa_expression != 0 && number != RETURN_REGISTER;
    if (kind != (is_near_fp ? RULE_EXPRESSION : RULE_OFFSET))
      return false;
    const uint64_t operand = rules->operand[number];
    const uint64_t distance =
        is_near_fp ? FRAME_LINK_BYTES - offset_from(fde, operand, UNCOIL_FP, false) : -operand;
    if (distance == 0 || !saves_set(saves, number, distance))
      return false;
  }
  return rules_sign_state(rules) == 0 ||
         (rules_sign_state(rules) == 1 && saves_toggle_signing(saves));
}

static bool set_realigned_shape(const struct fde *fde, const struct rules *rules,
                                const struct saves *saves, struct site *site) {
  const uint64_t distance = -offset_from(fde, rules->cfa_expression, UNCOIL_FP, true);
  site->shape = SITE_REALIGNED;
  site->cfa_offset = (uint32_t)distance;
  return FRAME_LINK_IS_AT_TOP && distance <= SHAPE_OVERHANG_BYTES &&
         saves_get(saves, UNCOIL_FP) == FRAME_LINK_BYTES &&
         shape_from_saves(saves, fde->marks, FRAME_LINK_BYTES, &site->shape);
}

static bool set_shape(const struct fde *fde, const struct rules *rules, struct site *site) {
  site->shape = SITE_SIGNAL;
  site->cfa_offset = 0;
  if (rules->is_signal_frame)
    return is_kernels_signal_frame(fde, rules);
  struct saves saves = {0};
  if (rules->return_column != RETURN_REGISTER || !rules->has_cfa)
    return false;
  if (rules->cfa_expression != 0)
    return saves_from_rules(fde, rules, &saves) && set_realigned_shape(fde, rules, &saves, site);
  if (rules->kind[RETURN_REGISTER] != RULE_UNDEFINED)
    return saves_from_rules(fde, rules, &saves) &&
           site_set_shape(site, fde, &saves, rules->cfa_register, rules->cfa_offset);
  site_set_shape(site, fde, &saves, rules->cfa_register, rules->cfa_offset);
  site->shape |= SITE_OUTERMOST;
  return rules->cfa_offset <= UINT32_MAX &&
         (rules->cfa_register == UNCOIL_SP || rules->cfa_register == UNCOIL_FP);
}

uncoil_status site_from_rules(const struct fde *fde, uint64_t address, struct site *site) {
  struct rules rules;
  const uncoil_status status = dwarf_find_rules(fde, address, &rules);
  if (status != UNCOIL_OK)
    return status;
  if (!set_shape(fde, &rules, site))
    site->shape = SITE_COMPLEX;
  site->args_size = rules.args_size;
  site->fde_bytes_read = (uint32_t)(rules.read_to - fde->record);
  site_set_function(site, fde);
  return UNCOIL_OK;
}
