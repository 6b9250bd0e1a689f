/* Reading and setting a frame's registers. */
#include "compat/libunwind/unw_cursor.h"

static NOINLINE int get_past_end(const struct unw_cursor *cursor, uncoil_register number,
                                 uint64_t *value) {
  *value = number == UNCOIL_RIP ? 0 : uncoil_cursor_cfa(&cursor->inner);
  return 0;
}

/* A scratch register reads as it last was, like nongnu's. */
PUBLIC int _ULx86_64_get_reg(struct unw_cursor *cursor, int number, uint64_t *value) {
  const uint32_t index = number == UNW_X86_64_CFA ? UNCOIL_RSP : (uint32_t)number;
  if (UNLIKELY(index >= UNCOIL_REGISTER_COUNT ||
               ((cursor->frame.known | SCRATCH_REGISTERS) & REGISTER_BIT(index)) == 0))
    return -UNW_EBADREG;
  if (UNLIKELY(cursor->is_past_end) && (REGISTER_BIT(index) & POSITION_REGISTERS) != 0)
    return get_past_end(cursor, index, value);
  *value = cursor->frame.value[index];
  return 0;
}

/* Where the register's value in this frame is kept, or 0. */
static uint64_t place_of(const struct unw_cursor *cursor, uint32_t number) {
  const bool is_in_context = !cursor->has_stepped || cursor->frame.interrupted != 0;
  if (number >= UNCOIL_REGISTER_COUNT || cursor->is_past_end)
    return 0;
  return is_in_context || (number != UNCOIL_RSP && register_is_known(&cursor->frame, number))
             ? cursor->saved_at[number]
             : 0;
}

PUBLIC int _ULx86_64_get_save_loc(struct unw_cursor *cursor, int number,
                                  struct unw_save_loc *location) {
  uint64_t place = place_of(cursor, (uint32_t)number);
  if (place != 0 && (REGISTER_BIT(number) & SCRATCH_REGISTERS) != 0)
    place = 0;
  *location = (struct unw_save_loc){place != 0 ? UNW_SLT_MEMORY : UNW_SLT_NONE, place, 0};
  return 0;
}

static uint64_t args_size_at(const struct unw_cursor *cursor) {
  struct procedure procedure;
  return cursor->frame.interrupted == 0 &&
                 uncoil_private_trace_1.find_procedure(lookup_address(&cursor->frame),
                                                       &procedure) == UNCOIL_OK
             ? procedure.args_size
             : 0;
}

PUBLIC int _ULx86_64_set_reg(struct unw_cursor *cursor, int number, uint64_t value) {
  if (number == UNCOIL_RSP || number == UNW_X86_64_CFA)
    return -UNW_EREADONLYREG;
  if (number < 0 || number >= UNCOIL_REGISTER_COUNT)
    return -UNW_EBADREG;
  if (cursor->is_past_end)
    return -UNW_EBADFRAME;
  if (number == UNCOIL_RIP && !cursor->has_new_ip && value != cursor->frame.value[UNCOIL_RIP]) {
    cursor->args_size = args_size_at(cursor);
    cursor->has_new_ip = true;
  }
  /* A landing pad's two arguments are for unw_resume alone. */
  const uint64_t place = place_of(cursor, (uint32_t)number);
  if (place != 0 && number != UNCOIL_RAX && number != UNCOIL_RDX)
    __builtin_memcpy(pointer_at(place), &value, sizeof value);
  uncoil_private_trace_1.cursor_set(&cursor->inner, (uncoil_register)number, value);
  return 0;
}

/* The API numbers no floating-point register on x86-64. */
PUBLIC int _Ux86_64_is_fpreg(int number) {
  (void)number;
  return 0;
}

PUBLIC int _ULx86_64_get_fpreg(struct unw_cursor *cursor, int number,
                               long double *value) { // NOLINT(readability-non-const-parameter)
  (void)cursor, (void)number, (void)value;
  return -UNW_EBADREG;
}

PUBLIC int _ULx86_64_set_fpreg(struct unw_cursor *cursor, int number, long double value) {
  (void)cursor, (void)number, (void)value;
  return -UNW_EBADREG;
}
