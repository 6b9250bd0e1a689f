/* Reading and setting a frame's registers. */
#include "compat/libunwind/own_loader.h"

static NOINLINE int get_past_end(const struct nongnu_cursor *cursor, uint32_t index,
                                 unw_word_t *value) {
  *value = index == UNCOIL_PC ? 0 : uncoil_cursor_cfa(&cursor->inner);
  return 0;
}

/* A scratch register reads as it last was, like nongnu's. */
PUBLIC int unw_get_reg(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t *value) {
  const struct nongnu_cursor *self = inside(cursor);
  const uint32_t index = register_of_number(number);
  if (UNLIKELY(index >= UNCOIL_REGISTER_COUNT ||
               ((self->frame.known | SCRATCH_REGISTERS) & REGISTER_BIT(index)) == 0))
    return -UNW_EBADREG;
  if (UNLIKELY(self->is_past_end) && (REGISTER_BIT(index) & POSITION_REGISTERS) != 0)
    return get_past_end(self, index, value);
  *value = self->frame.value[index];
  return 0;
}

/* Where the register's value in this frame is kept, or 0. */
static uint64_t place_of(const struct nongnu_cursor *cursor, uint32_t index) {
  const bool is_in_context = !cursor->has_stepped || cursor->frame.interrupted != 0;
  if (index >= UNCOIL_REGISTER_COUNT || cursor->is_past_end)
    return 0;
  return is_in_context || (index != UNCOIL_SP && register_is_known(&cursor->frame, index))
             ? cursor->saved_at[index]
             : 0;
}

PUBLIC int unw_get_save_loc(unw_cursor_t *cursor, unw_regnum_t number, unw_save_loc_t *location) {
  const uint32_t index = register_of_number(number);
  uint64_t place = is_read_only(number) ? 0 : place_of(inside(cursor), index);
  if (place != 0 && (REGISTER_BIT(index) & SCRATCH_REGISTERS) != 0)
    place = 0;
  *location = (unw_save_loc_t){.type = place != 0 ? UNW_SLT_MEMORY : UNW_SLT_NONE, .u.addr = place};
  return 0;
}

static uint64_t args_size_at(const struct nongnu_cursor *cursor) {
  struct procedure procedure;
  return cursor->frame.interrupted == 0 &&
                 find_any_procedure(code_address(cursor), &procedure) == UNCOIL_OK
             ? procedure.args_size
             : 0;
}

PUBLIC int unw_set_reg(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t value) {
  struct nongnu_cursor *self = inside(cursor);
  const uint32_t index = register_of_number(number);
  if (index >= UNCOIL_REGISTER_COUNT)
    return -UNW_EBADREG;
  if (is_read_only(number))
    return -UNW_EREADONLYREG;
  if (self->is_past_end)
    return -UNW_EBADFRAME;
  /* A new IP is taken for a landing pad, unless the program chooses the SP itself. */
  if (value != self->frame.value[index] &&
      (index == UNCOIL_SP || (index == UNCOIL_PC && !self->is_moved))) {
    self->args_size = index == UNCOIL_PC ? args_size_at(self) : 0;
    self->is_moved = true;
  }
  /* A landing pad's arguments are for unw_resume alone. */
  const uint64_t place = place_of(self, index);
  if (place != 0 && (uint32_t)(number - UNW_REG_EH) >= UNW_NUM_EH_REGS)
    __builtin_memcpy(pointer_at(place), &value, sizeof value);
  uncoil_private_trace.cursor_set(&self->inner, (uncoil_register)index, value);
  return 0;
}
