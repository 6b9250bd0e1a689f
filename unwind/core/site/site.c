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

/* For a frame whose CFA is an expression. */
static void note_realignment(const struct fde *fde, const struct rules *rules, struct site *site) {
  const uint64_t distance = -offset_from(fde, rules->cfa_expression, UNCOIL_FP, true);
  if (distance > PAGE_BYTES || rules_sign_state(rules) != 0 ||
      rules->kind[UNCOIL_SP] != RULE_NONE || rules->kind[RETURN_REGISTER] != RULE_OFFSET ||
      -rules->operand[RETURN_REGISTER] != SLOT_BYTES || rules->kind[UNCOIL_FP] != RULE_EXPRESSION ||
      offset_from(fde, rules->operand[UNCOIL_FP], UNCOIL_FP, false) != 0)
    return;
  site->shape |= SITE_REALIGNED;
  site->cfa_offset = (uint32_t)distance;
}

static bool saves_from_rules(const struct rules *rules, struct saves *saves) {
  for (register_set rest = rules->mentioned; rest != 0; rest &= rest - 1) {
    const uint32_t number = first_register(rest);
    const uint8_t kind = rules->kind[number];
    const bool is_preserved = (REGISTER_BIT(number) & CALLEE_SAVED_REGISTERS) != 0;
    if (kind == RULE_NONE || (is_preserved && kind == RULE_SAME_VALUE))
      continue; /* What the calling convention says anyway. */
    if (kind != RULE_OFFSET || rules->operand[number] == 0 ||
        !saves_set(saves, number, -rules->operand[number]))
      return false;
  }
  return rules_sign_state(rules) == 0 ||
         (rules_sign_state(rules) == 1 && saves_toggle_signing(saves));
}

static void set_shape(const struct fde *fde, const struct rules *rules, struct site *site) {
  site->shape = SITE_COMPLEX;
  site->cfa_offset = 0;
  if (rules->is_signal_frame && is_kernels_signal_frame(fde, rules))
    site->shape = SITE_SIGNAL;
  if (rules->is_signal_frame || rules->return_column != RETURN_REGISTER || !rules->has_cfa)
    return;
  if (rules->cfa_expression != 0) {
    note_realignment(fde, rules, site);
    return;
  }
  struct saves saves = {0};
  if (rules->kind[RETURN_REGISTER] == RULE_UNDEFINED && rules->cfa_offset <= UINT32_MAX &&
      (rules->cfa_register == UNCOIL_SP || rules->cfa_register == UNCOIL_FP)) {
    site_set_shape(site, fde, &saves, rules->cfa_register, rules->cfa_offset);
    site->shape |= SITE_OUTERMOST;
  } else if (!saves_from_rules(rules, &saves) ||
             !site_set_shape(site, fde, &saves, rules->cfa_register, rules->cfa_offset)) {
    site->shape = SITE_COMPLEX;
  }
}

uncoil_status site_from_rules(const struct fde *fde, uint64_t address, struct site *site) {
  struct rules rules;
  const uncoil_status status = dwarf_find_rules(fde, address, &rules);
  if (status != UNCOIL_OK)
    return status;
  set_shape(fde, &rules, site);
  site->args_size = rules.args_size;
  site_set_function(site, fde);
  return UNCOIL_OK;
}
