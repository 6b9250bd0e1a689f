/* LLVM's cursor: walking, registers, and going on from a frame. */
#include "compat/llvm/cursor.h"

static struct unw_addr_space { char unused; } local_space;

PUBLIC unw_addr_space_t unw_local_addr_space = &local_space;

/* An IP that a program supplies is taken for a return address, as LLVM takes it, unless it is the
   first byte of a function. */
static void start_at(unw_cursor_t *cursor, uncoil_registers frame) {
  struct procedure procedure;
  const uint64_t ip = frame.value[UNCOIL_PC];
  frame.interrupted =
      uncoil_private_trace.find_procedure(ip, &procedure) == UNCOIL_OK && procedure.start == ip;
  inside(cursor)->place = (struct cursor_bookmark){.registers = frame};
}

PUBLIC int unw_init_local(unw_cursor_t *cursor, unw_context_t *context) {
  if (cursor == NULL || context == NULL)
    return UNW_EINVAL;
  start_at(cursor, registers_in_context(context));
  inside(cursor)->is_signal_frame = false;
  return UNW_ESUCCESS;
}
ALSO_WITH_UNDERSCORES(unw_init_local);

/* A table that is malformed counts as one, so that the step can say what is wrong. */
static bool lacks_table(const uncoil_cursor *inner, const uncoil_registers *frame) {
  struct procedure procedure;
  return !uncoil_private_trace.cursor_has_table(inner) &&
         uncoil_private_trace.find_procedure(lookup_address(frame), &procedure) == UNCOIL_NO_TABLE;
}

/* Like LLVM's, it never guesses, and it ends a walk on reaching a frame that has no table. */
PUBLIC int unw_step(unw_cursor_t *cursor) {
  struct llvm_cursor *self = inside(cursor);
  uncoil_registers *frame = &self->place.registers;
  uncoil_cursor inner;
  uncoil_private_trace.cursor_restore(&inner, &self->place);
  if (lacks_table(&inner, frame))
    return 0;
  const uncoil_status status = uncoil_cursor_step(&inner);
  if (status == UNCOIL_END_OF_STACK) {
    uncoil_registers beyond = *frame;
    beyond.value[UNCOIL_SP] = uncoil_cursor_cfa(&inner);
    beyond.value[UNCOIL_PC] = 0;
    *self = (struct llvm_cursor){.place.registers = beyond};
    return 0;
  }
  if (status != UNCOIL_OK)
    return status == UNCOIL_BAD_ADDRESS ? UNW_EINVALIDIP : UNW_EBADFRAME;
  uncoil_private_trace.cursor_save(&inner, &self->place);
  self->is_signal_frame = frame->interrupted != 0;
  return !lacks_table(&inner, frame);
}
ALSO_WITH_UNDERSCORES(unw_step);

PUBLIC int unw_is_signal_frame(unw_cursor_t *cursor) {
  return inside(cursor)->is_signal_frame;
}
ALSO_WITH_UNDERSCORES(unw_is_signal_frame);

static uint32_t index_of(unw_regnum_t number) {
  return number == UNW_REG_IP   ? UNCOIL_PC
         : number == UNW_REG_SP ? UNCOIL_SP
                                : register_of_number(number);
}

/* A scratch register reads as it last was. */
PUBLIC int unw_get_reg(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t *value) {
  const uint32_t index = index_of(number);
  if (index >= UNCOIL_REGISTER_COUNT)
    return UNW_EBADREG;
  *value = frame_of(cursor)->value[index];
  return UNW_ESUCCESS;
}
ALSO_WITH_UNDERSCORES(unw_get_reg);

PUBLIC int unw_set_reg(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t value) {
  const uint32_t index = index_of(number);
  if (index >= UNCOIL_REGISTER_COUNT)
    return UNW_EBADREG;
  uncoil_registers frame = *frame_of(cursor);
  struct procedure procedure;
  if (number == UNW_REG_IP &&
      uncoil_private_trace.find_procedure(lookup_address(&frame), &procedure) == UNCOIL_OK)
    frame.value[UNCOIL_SP] += procedure.args_size;
  frame.value[index] = value;
  frame.known |= REGISTER_BIT(index);
  if (index == UNCOIL_PC && !inside(cursor)->is_signal_frame)
    start_at(cursor, frame);
  else
    inside(cursor)->place = (struct cursor_bookmark){.registers = frame};
  return UNW_ESUCCESS;
}
ALSO_WITH_UNDERSCORES(unw_set_reg);

/* Like LLVM's, it leaves the signal mask as it is. */
PUBLIC int unw_resume(unw_cursor_t *cursor) {
  if (frame_of(cursor)->value[UNCOIL_PC] == 0)
    return UNW_EINVALIDIP;
  resume_frame(frame_of(cursor), NULL);
  return UNW_EBADFRAME;
}
ALSO_WITH_UNDERSCORES(unw_resume);
