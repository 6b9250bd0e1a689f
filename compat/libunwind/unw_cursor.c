/* Starting a walk, and stepping. */
#include "compat/libunwind/unw_cursor.h"

#include "unwind/core/step/stubs.h"

__attribute__((constructor)) static void start_up(void) {
  uncoil_private_trace_1.shun_locks();
}

/* The kernel records the code segment, and keeps the floating-point state outside the context.
   A getcontext does neither. */
static bool is_made_by_kernel(const ucontext_t *context) {
  enum { USER_CODE_SEGMENT = 0x33 };
  return context->uc_mcontext.fpregs != &context->__fpregs_mem &&
         (uint16_t)context->uc_mcontext.gregs[REG_CSGSFS] == USER_CODE_SEGMENT;
}

ALWAYS_INLINE int begin(struct unw_cursor *cursor, const ucontext_t *context, int flags) {
  if (cursor == NULL || context == NULL || (flags != 0 && flags != UNW_INIT_SIGNAL_FRAME))
    return -UNW_EINVAL;
  /* Many programs pass a handler's context without the flag. */
  cursor->signal = is_made_by_kernel(context) ? context : NULL;
  cursor->has_stepped = cursor->has_new_ip = cursor->is_signal_frame = cursor->is_past_end = false;
  uncoil_private_trace_1.cursor_init(&cursor->inner, context, flags != 0 || cursor->signal != NULL,
                                     cursor->saved_at);
  return 0;
}

PUBLIC int _ULx86_64_init_local(struct unw_cursor *cursor, ucontext_t *context) {
  return begin(cursor, context, 0);
}

PUBLIC int _ULx86_64_init_local2(struct unw_cursor *cursor, ucontext_t *context, int flags) {
  return begin(cursor, context, flags);
}

int unw_error_of(uncoil_status status) {
  switch (status) {
  case UNCOIL_NO_TABLE:
  case UNCOIL_NO_RULES:
    return -UNW_ENOINFO;
  case UNCOIL_BAD_TABLE:
  case UNCOIL_BAD_EXPRESSION:
    return -UNW_EINVAL;
  case UNCOIL_BAD_ADDRESS:
    return -UNW_EINVALIDIP;
  case UNCOIL_REGISTER_LOST:
    return -UNW_EBADREG;
  case UNCOIL_UNREADABLE_MEMORY:
  case UNCOIL_NO_PROGRESS:
    return -UNW_EBADFRAME;
  default:
    return -UNW_EUNSPEC;
  }
}

/* Hand-written code may be marked as a signal frame too, with its registers anywhere. */
static NOINLINE void note_signal(struct unw_cursor *cursor) {
  const uint64_t context = cursor->saved_at[UNCOIL_RIP] - place_in_ucontext(0, UNCOIL_RIP);
  for (uint32_t number = 0; number < UNCOIL_RIP; number++)
    if (cursor->saved_at[number] != place_in_ucontext(context, number))
      return;
  if (is_made_by_kernel(pointer_at(context)))
    cursor->signal = pointer_at(context);
}

ALWAYS_INLINE int advance(struct unw_cursor *cursor) {
  const uncoil_status status =
      UNLIKELY(LOAD_RELAXED(local_space.is_uncached))
          ? uncoil_private_trace_1.cursor_step_afresh(&cursor->inner, cursor->saved_at)
          : uncoil_private_trace_1.cursor_step(&cursor->inner, cursor->saved_at);
  if (UNLIKELY(status != UNCOIL_OK)) {
    cursor->is_past_end = status == UNCOIL_END_OF_STACK;
    return cursor->is_past_end || status == UNCOIL_NO_TABLE ? 0 : unw_error_of(status);
  }
  cursor->has_stepped = true;
  cursor->has_new_ip = false;
  cursor->is_signal_frame = cursor->frame.interrupted != 0;
  if (UNLIKELY(cursor->is_signal_frame))
    note_signal(cursor);
  return 1;
}

PUBLIC int _ULx86_64_step(struct unw_cursor *cursor) {
  return advance(cursor);
}

PUBLIC int _ULx86_64_is_signal_frame(struct unw_cursor *cursor) {
  return cursor->is_signal_frame;
}

/* unw_backtrace2 with a context: see unw_context.S. */
int backtrace_from_context(void **addresses, int capacity, const ucontext_t *context, int flags);

CALLED_FROM_ASSEMBLY int backtrace_from_context(void **addresses, int capacity,
                                                const ucontext_t *context, int flags) {
  if (flags == UNW_INIT_SIGNAL_FRAME || (flags == 0 && is_made_by_kernel(context)))
    return uncoil_backtrace_from(context, addresses, capacity);
  struct unw_cursor cursor;
  if (addresses == NULL || capacity <= 0 || begin(&cursor, context, flags) != 0)
    return 0;
  int count = 0;
  do
    addresses[count++] = pointer_at(cursor.frame.value[UNCOIL_RIP]);
  while (count < capacity && advance(&cursor) > 0);
  return count;
}
