/* __frame_state_for, by which GCC 2's unwinder asked for a row of rules. libgcc_s exports it here. */
#include "unwind/core/dwarf/rules.h"
#include "unwind/core/site/lookup.h"

enum { NOT_SAVED, SAVED_AT_OFFSET, SAVED_IN_REGISTER };

struct old_frame_state {
  uint64_t cfa, exception_table; /* The first is the caller's to work out. */
  uint64_t cfa_offset, args_size;
  uint64_t operand[CONTEXT_COLUMNS];
  uint16_t cfa_column, return_column;
  uint8_t saved[CONTEXT_COLUMNS];
};

struct old_frame_state *__frame_state_for(void *address, struct old_frame_state *state);

PUBLIC struct old_frame_state *__frame_state_for(void *address, struct old_frame_state *state) {
  struct fde fde;
  struct rules rules;
  if (lookup_fde(address_of(address), &fde) != UNCOIL_OK ||
      dwarf_find_rules(&fde, address_of(address), &rules) != UNCOIL_OK || rules.cfa_expression != 0)
    return NULL;
  *state = (struct old_frame_state){
      .cfa = state->cfa,
      .cfa_offset = rules.cfa_offset,
      .args_size = rules.args_size,
      .cfa_column = (uint16_t)column_of_register((uint32_t)rules.cfa_register),
      .return_column = (uint16_t)column_of_register(rules.return_column)};
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++) {
    const uint32_t column = column_of_register(number);
    if (rules.kind[number] == RULE_OFFSET) {
      state->saved[column] = SAVED_AT_OFFSET;
      state->operand[column] = rules.operand[number];
    } else if (rules.kind[number] == RULE_REGISTER) {
      state->saved[column] = SAVED_IN_REGISTER;
      state->operand[column] = column_of_register((uint32_t)rules.operand[number]);
    }
  }
  return state;
}
