/* _Unwind_SetGR. As in libgcc, a saved register changes where it is saved, so the frame has the new
   value however it is returned to: a moving collector needs that. */
#include "unwind/core/abi/phase.h"

struct register_change {
  uint64_t sp, value;
  uint32_t number;
};

static void write_slot(const struct _Unwind_Context *context,
                       const struct register_change *change) {
  if (context->saved_at[change->number] != 0)
    __builtin_memcpy(pointer_at(context->saved_at[change->number]), &change->value,
                     sizeof change->value);
}

static _Unwind_Reason_Code write_slot_of_frame(struct _Unwind_Context *context, void *data) {
  const struct register_change *change = data;
  if (context->reg[column_of_register(UNCOIL_SP)] != change->sp)
    return _URC_NO_REASON;
  write_slot(context, change);
  return _URC_NORMAL_STOP;
}

static NOINLINE void set_saved_register(const struct _Unwind_Context *context, uint32_t number,
                                        uint64_t value) {
  struct walk *walk = context->walk;
  if (walk == NULL || number == UNCOIL_SP || !register_is_known(&walk->registers, number))
    return;
  struct register_change change = {walk_sp(walk), value, number};
  /* A throw does not note where registers are saved, so a backtrace goes to find out. */
  if (context->saved_at == NULL)
    own_backtrace(write_slot_of_frame, &change);
  else
    write_slot(context, &change);
  if (number != UNCOIL_PC)
    walk->registers.value[number] = value;
}

PUBLIC void _Unwind_SetGR(struct _Unwind_Context *context, int column, _Unwind_Word value) {
  if (!is_column(column))
    return;
  if (is_by_value(context, column))
    context->reg[column] = value;
  else if (context->reg[column] != 0)
    __builtin_memcpy(pointer_at(context->reg[column]), &value, sizeof value);
  /* A personality's scratch registers are only for its landing pad. */
  const uint64_t number = register_of_column((uint64_t)column);
  if (context_is_ours(context) && number < UNCOIL_REGISTER_COUNT &&
      UNLIKELY(context->saved_at != NULL || (CALLEE_SAVED_REGISTERS & REGISTER_BIT(number)) != 0))
    set_saved_register(context, (uint32_t)number, value);
}
