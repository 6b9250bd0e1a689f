/* Starting a walk, stepping, and going on from a frame. */
#include "compat/libunwind/cursor.h"

#include "compat/libunwind/own_loader.h"

ALWAYS_INLINE int begin(struct nongnu_cursor *cursor, const unw_context_t *context, int flags) {
  if (cursor == NULL || context == NULL || (flags != 0 && flags != UNW_INIT_SIGNAL_FRAME))
    return -UNW_EINVAL;
  /* Many programs pass a handler's context without the flag. */
  cursor->signal = is_made_by_kernel(context) ? context : NULL;
  cursor->has_stepped = cursor->is_moved = cursor->is_signal_frame = cursor->is_past_end = false;
  uncoil_private_trace.cursor_init(&cursor->inner, context, flags != 0 || cursor->signal != NULL,
                                   cursor->saved_at);
  return 0;
}

PUBLIC int unw_init_local(unw_cursor_t *cursor, unw_context_t *context) {
  return begin(inside(cursor), context, 0);
}

PUBLIC int unw_init_local2(unw_cursor_t *cursor, unw_context_t *context, int flags) {
  return begin(inside(cursor), context, flags);
}

/* Hand-written code may be marked as a signal frame too, with its registers anywhere. */
static NOINLINE void note_signal(struct nongnu_cursor *cursor) {
  const uint64_t context = cursor->saved_at[UNCOIL_PC] - place_in_ucontext(0, UNCOIL_PC);
  for (uint32_t number = 0; number < UNCOIL_PC; number++)
    if (cursor->saved_at[number] != place_in_ucontext(context, number))
      return;
  if (is_made_by_kernel(pointer_at(context)))
    cursor->signal = pointer_at(context);
}

static NOINLINE uncoil_status step_as_configured(struct nongnu_cursor *cursor) {
  uncoil_status status;
  if (!uncoil_private_trace.cursor_has_table(&cursor->inner) &&
      (status = own_loader_step(cursor)) != UNCOIL_NO_TABLE)
    return status;
  return LOAD_RELAXED(local_space.is_uncached)
             ? uncoil_private_trace.cursor_step_afresh(&cursor->inner, cursor->saved_at)
             : uncoil_private_trace.cursor_step(&cursor->inner, cursor->saved_at);
}

ALWAYS_INLINE int advance(struct nongnu_cursor *cursor) {
  const uncoil_status status =
      UNLIKELY(LOAD_RELAXED(local_space.is_uncached) || has_own_loader())
          ? step_as_configured(cursor)
          : uncoil_private_trace.cursor_step(&cursor->inner, cursor->saved_at);
  if (UNLIKELY(status != UNCOIL_OK)) {
    cursor->is_past_end = status == UNCOIL_END_OF_STACK;
    return cursor->is_past_end || status == UNCOIL_NO_TABLE ? 0 : error_of(status);
  }
  cursor->has_stepped = true;
  cursor->is_moved = false;
  cursor->is_signal_frame = cursor->frame.interrupted != 0;
  if (UNLIKELY(cursor->is_signal_frame))
    note_signal(cursor);
  return 1;
}

PUBLIC int unw_step(unw_cursor_t *cursor) {
  return advance(inside(cursor));
}

PUBLIC int unw_is_signal_frame(unw_cursor_t *cursor) {
  return inside(cursor)->is_signal_frame;
}

PUBLIC int unw_resume(unw_cursor_t *cursor) {
  const struct nongnu_cursor *self = inside(cursor);
  uncoil_registers frame = self->frame;
  if (self->is_past_end || frame.value[UNCOIL_PC] == 0)
    return -UNW_EINVALIDIP;
  if (self->is_moved)
    frame.value[UNCOIL_SP] += self->args_size;
  resume_frame(&frame, self->signal);
  return -UNW_EBADFRAME;
}

/* The body of unw_backtrace2, when it is given a context. */
int backtrace_from_context(void **addresses, int capacity, const unw_context_t *context, int flags);

CALLED_FROM_ASSEMBLY int backtrace_from_context(void **addresses, int capacity,
                                                const unw_context_t *context, int flags) {
  if (!has_own_loader() &&
      (flags == UNW_INIT_SIGNAL_FRAME || (flags == 0 && is_made_by_kernel(context))))
    return uncoil_backtrace_from(context, addresses, capacity);
  struct nongnu_cursor cursor;
  if (addresses == NULL || capacity <= 0 || begin(&cursor, context, flags) != 0)
    return 0;
  int count = 0;
  do
    addresses[count++] = pointer_at(cursor.frame.value[UNCOIL_PC]);
  while (count < capacity && advance(&cursor) > 0);
  return count;
}
