/* Forced unwinding, which has one phase, and shows every frame to a stop function. */
#include "unwind/arch/code.h"
#include "unwind/core/abi/phase.h"

static _Unwind_Reason_Code ask_stop_function(struct walk *walk, _Unwind_Action actions,
                                             struct exception *exception, uint64_t *saved_at) {
  struct _Unwind_Context context;
  context_init(&context, walk, (uintptr_t)exception->stop, exception, saved_at);
  if ((actions & _UA_END_OF_STACK) == 0) {
    context_show_frame(&context, walk);
  } else {
    /* The psABI ends with a null stack pointer. libc looks for the flag and for GCC's CFA. */
    context_show_siteless_frame(&context, walk);
    context.reg[column_of_register(UNCOIL_SP)] = 0;
  }
  return exception->stop(ABI_VERSION, actions, exception->class, (void *)exception, &context,
                         pointer_at(exception->target));
}

/* Shows the frame to the stop function and the personality, and lands in it if it should. Otherwise
   UNCOIL_OK lets it be left. Not inline, so that its contexts are off the stack during steps. */
static NOINLINE failure visit_frame(struct walk *walk, struct exception *exception, bool is_end,
                                    uint64_t *saved_at) {
  const _Unwind_Action actions = _UA_FORCE_UNWIND | _UA_CLEANUP_PHASE;
  if (!is_end && differs_from_shadow_stack(walk, exception))
    return SHADOW_STACK_DIFFERS;
  if (ask_stop_function(walk, is_end ? actions | _UA_END_OF_STACK : actions, exception, saved_at) !=
      _URC_NO_REASON)
    return STOP_FUNCTION_REFUSED;
  if (is_end)
    return STOP_FUNCTION_STAYED;
  if ((walk->site.shape & SITE_CLEANUP) != 0)
    enter_pad(walk, exception, 0);
  if ((walk->site.shape & SITE_ASK) == 0)
    return UNCOIL_OK;
  watch(THROW_ASKS, exception, walk);
  struct _Unwind_Context context;
  const _Unwind_Reason_Code code = ask_personality(walk, actions, exception, &context);
  if (code == _URC_INSTALL_CONTEXT)
    land_as_asked(walk, &context);
  return code == _URC_CONTINUE_UNWIND ? UNCOIL_OK : PERSONALITY_REFUSED;
}

static bool is_at_stacks_start(const struct walk *walk, uint64_t callees_shape) {
  return site_kind(callees_shape) == SITE_OUTERMOST ||
         code_starts_fiber(&module_memory, walk_pc(walk));
}

failure run_forced_phase(struct walk *walk, struct exception *exception) {
  uint64_t saved_at[UNCOIL_REGISTER_COUNT] = {0};
  walk_begin(walk, true);
  for (uint64_t last_shape = 0;; last_shape = walk->site.shape) {
    const uncoil_status status = walk_describe(walk, true);
    if (status != UNCOIL_OK && !is_at_stacks_start(walk, last_shape) &&
        cache_was_wrong(walk, status, NULL))
      return own_resume_or_rethrow(exception) == _URC_END_OF_STACK ? STOP_FUNCTION_STAYED
                                                                   : STOP_FUNCTION_REFUSED;
    if (status != UNCOIL_OK && !is_end_of_frames(status))
      return status;
    failure cause = visit_frame(walk, exception, status != UNCOIL_OK, saved_at);
    if (cause != UNCOIL_OK || (cause = walk_step(walk, saved_at)) != UNCOIL_OK)
      return cause;
    stats_add(UNCOIL_COUNT_FRAMES, 1);
  }
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code continue_forced_unwind(struct exception *exception,
                                                                struct walk *walk) {
  const failure cause = run_forced_phase(walk, exception);
  if (cause == STOP_FUNCTION_STAYED)
    return _URC_END_OF_STACK;
  if (setting_is_on(SETTING_LOG))
    report_failure(walk, "forced unwind failed at ", cause);
  return _URC_FATAL_PHASE2_ERROR;
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code force_unwind(struct exception *exception,
                                                      _Unwind_Stop_Fn stop, void *argument,
                                                      struct walk *walk) {
  if (stop == NULL)
    return _URC_FATAL_PHASE2_ERROR;
  settings_load();
  stats_add(UNCOIL_COUNT_THROWS, 1);
  exception->stop = stop;
  exception->target = address_of(argument);
  watch_call(THROW_BEGINS, exception, walk_pc(walk), walk_sp(walk), 0);
  return continue_forced_unwind(exception, walk);
}
