#include "unwind/core/site/site.h"

#include "unwind/core/dwarf/expression.h"
#include "unwind/core/step/signal_frame.h"

/* The slots as a shape has them, or SITE_COMPLEX if two registers share one. */
static uint64_t list_slots(uint64_t slots) {
  const uint64_t all_holes = UINT64_MAX / LIST_ENTRY_MASK * LIST_HOLE;
  uint64_t list = 0;
  uint64_t taken = 0;
  for (uint64_t rest = slots; rest != 0;) {
    const uint32_t number = (uint32_t)__builtin_ctzll(rest) / LIST_ENTRY_BITS;
    const uint64_t slot = rest >> number * LIST_ENTRY_BITS & LIST_ENTRY_MASK;
    const uint64_t shift = (slot - FIRST_LISTED_SLOT) * LIST_ENTRY_BITS;
    if ((taken >> shift & 1) != 0)
      return SITE_COMPLEX;
    list |= (uint64_t)number << shift;
    taken |= (uint64_t)LIST_ENTRY_MASK << shift;
    rest ^= slot << number * LIST_ENTRY_BITS;
  }
  if (taken != 0)
    list |= all_holes & ~taken & UINT64_MAX >> __builtin_clzll(taken);
  const uint64_t rbp_slot = slots >> UNCOIL_RBP * LIST_ENTRY_BITS & LIST_ENTRY_MASK;
  return list << SHAPE_LIST_SHIFT | rbp_slot << SHAPE_RBP_SHIFT;
}

void site_complete(const struct fde *fde, uint64_t flags, uint64_t slots, struct site *site) {
  site->shape = flags | list_slots(slots);
  if ((flags & (SITE_IRREGULAR | SITE_CFA_FROM_RBP)) == 0 && site->cfa_offset < SLOT_BYTES)
    site->shape |= SITE_COMPLEX;
  site->function_start = fde->start;
  site->personality = fde->personality;
  site->lsda = fde->lsda;
  site->landing_pad = 0;
  if (fde->personality != 0)
    site->shape |= fde->personality_is_slot ? SITE_ASK | SITE_PERSONALITY_IS_SLOT : SITE_ASK;
}

/* If an expression is a register plus an offset, or else the word there: that offset. If not, 1. */
static uint64_t offset_from(const struct fde *fde, uint64_t expression, uint8_t base,
                            bool is_loaded) {
  struct reader block = reader_at(&fde->section, section_at(&fde->section, expression));
  struct reader code = read_block(&block, read_uleb128(&block));
  if (read_byte(&code) != DW_OP_breg0 + base)
    return 1;
  const uint64_t offset = read_sleb128(&code);
  const bool is_all =
      (!is_loaded || read_byte(&code) == DW_OP_deref) && !code.failed && reader_left(&code) == 0;
  return is_all ? offset : 1;
}

static bool is_kernels_signal_frame(const struct fde *fde, const struct rules *rules) {
  bool is = rules->cfa_expression != 0 && offset_from(fde, rules->cfa_expression, UNCOIL_RSP,
                                                      true) == place_in_ucontext(0, UNCOIL_RSP);
  for (uint32_t number = 0; is && number < UNCOIL_REGISTER_COUNT; number++)
    is =
        rules->kind[number] == RULE_EXPRESSION &&
        offset_from(fde, rules->operand[number], UNCOIL_RSP, false) == place_in_ucontext(0, number);
  return is;
}

/* For a frame whose CFA is an expression. */
static void note_realignment(const struct fde *fde, const struct rules *rules, struct site *site) {
  const uint64_t distance = -offset_from(fde, rules->cfa_expression, UNCOIL_RBP, true);
  if (distance > DEEPEST_SLOT_BYTES || rules->is_signal_frame ||
      rules->return_column != UNCOIL_RIP || rules->kind[UNCOIL_RSP] != RULE_NONE ||
      rules->kind[UNCOIL_RIP] != RULE_OFFSET || -rules->operand[UNCOIL_RIP] != SLOT_BYTES ||
      rules->kind[UNCOIL_RBP] != RULE_EXPRESSION ||
      offset_from(fde, rules->operand[UNCOIL_RBP], UNCOIL_RBP, false) != 0)
    return;
  site->shape |= SITE_REALIGNED;
  site->cfa_offset = (uint32_t)distance;
}

/* The shape's flags. Sets `slots` unless they are irregular. */
static uint64_t compact(const struct fde *fde, const struct rules *rules, uint64_t *slots) {
  if (rules->return_column != UNCOIL_RIP)
    return SITE_COMPLEX;
  if (rules->is_signal_frame)
    return is_kernels_signal_frame(fde, rules) ? SITE_SIGNAL : SITE_COMPLEX;
  if (!rules->has_cfa || rules->cfa_expression != 0 || rules->cfa_offset > UINT32_MAX ||
      (rules->cfa_register != UNCOIL_RSP && rules->cfa_register != UNCOIL_RBP))
    return SITE_COMPLEX;
  const uint64_t flags = rules->cfa_register == UNCOIL_RBP ? SITE_CFA_FROM_RBP : 0;
  if (rules->kind[UNCOIL_RIP] == RULE_UNDEFINED)
    return flags | SITE_OUTERMOST;
  if (rules->kind[UNCOIL_RIP] != RULE_OFFSET || -rules->operand[UNCOIL_RIP] != SLOT_BYTES)
    return SITE_COMPLEX;

  uint64_t found = 0;
  for (uint32_t rest = rules->mentioned & ~REGISTER_BIT(UNCOIL_RIP); rest != 0; rest &= rest - 1) {
    const int number = __builtin_ctz(rest);
    const bool is_preserved = (REGISTER_BIT(number) & CALLEE_SAVED_REGISTERS) != 0;
    const uint8_t kind = rules->kind[number];
    if (kind == RULE_NONE || (is_preserved && kind == RULE_SAME_VALUE))
      continue; /* What the calling convention says anyway. */
    const uint64_t distance = -rules->operand[number];
    const uint64_t slot = distance / SLOT_BYTES;
    if (!is_preserved || kind != RULE_OFFSET || distance % SLOT_BYTES != 0 ||
        slot < FIRST_LISTED_SLOT || slot > LAST_LISTED_SLOT)
      return SITE_COMPLEX;
    found |= slot << number * LIST_ENTRY_BITS;
  }
  *slots = found;
  return flags;
}

uncoil_status site_from_rules(const struct fde *fde, uint64_t address, struct site *site) {
  struct rules rules;
  const uncoil_status status = dwarf_find_rules(fde, address, &rules);
  if (status != UNCOIL_OK)
    return status;
  uint64_t slots = 0;
  const uint64_t flags = compact(fde, &rules, &slots);
  site->cfa_offset = (uint32_t)rules.cfa_offset;
  site->args_size = rules.args_size;
  site_complete(fde, flags, slots, site);
  if (rules.cfa_expression != 0)
    note_realignment(fde, &rules, site);
  return UNCOIL_OK;
}
