/* A register state is one row of a function's unwind table. An address in the row stands for it, so
   applying it is an ordinary step from there. */
#include "compat/libunwind/own_loader.h"

PUBLIC int unw_reg_states_iterate(unw_cursor_t *cursor, unw_reg_states_callback callback,
                                  void *token) {
  struct procedure procedure;
  uncoil_status status = find_any_procedure(code_address(inside(cursor)), &procedure);
  if (status != UNCOIL_OK)
    return error_of(status);
  for (uint64_t start = procedure.start, end = procedure.end; start < end;
       start = procedure.row_end) {
    if ((status = find_any_procedure(start, &procedure)) != UNCOIL_OK)
      return error_of(status);
    if (procedure.row_end == 0)
      return error_of(procedure.fde.section == NULL ? UNCOIL_NO_RULES : UNCOIL_BAD_TABLE);
    const int result = callback(token, &(uint64_t){start}, sizeof start, start, procedure.row_end);
    if (result < 0)
      return result;
  }
  return 0;
}

PUBLIC int unw_apply_reg_state(unw_cursor_t *cursor, void *state) {
  struct nongnu_cursor *self = inside(cursor);
  const uint64_t address = load_word(address_of(state)), ip = self->frame.value[UNCOIL_PC];
  struct procedure procedure;
  const uncoil_status status = find_any_procedure(address, &procedure);
  if (status != UNCOIL_OK)
    return error_of(status);
  if (self->is_past_end)
    return 0;
  uncoil_private_trace.cursor_set(&self->inner, UNCOIL_PC, address + (ip - code_address(self)));
  const int result = unw_step(cursor);
  if (result <= 0 && !self->is_past_end)
    uncoil_private_trace.cursor_set(&self->inner, UNCOIL_PC, ip);
  return result;
}
