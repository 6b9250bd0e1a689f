/* _Unwind_Backtrace. */
#include "unwind/core/abi/phase.h"
#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/walk/walk.h"

static _Unwind_Reason_Code finish(const struct walk *walk, uncoil_status status) {
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  if (UNLIKELY(setting_is_on(SETTING_LOG)) && status != UNCOIL_END_OF_STACK && status != UNCOIL_OK)
    log_place(walk, "backtrace ended at ", status_text(status));
  /* LuaJIT's traces have a personality and no rules: as good as no table, for a backtrace. */
  return is_end_of_frames(status) || status == UNCOIL_NO_RULES ? _URC_END_OF_STACK
                                                               : _URC_FATAL_PHASE1_ERROR;
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code trace_frames(_Unwind_Trace_Fn trace, void *argument,
                                                      struct walk *walk) {
  walk_begin(walk, false);
  /* As the entry point has saved them. */
  uint64_t saved_at[UNCOIL_REGISTER_COUNT];
  uint64_t slot = saved_at[UNCOIL_PC] = walk_sp(walk) - SLOT_BYTES;
  FOR_EACH_REGISTER (number)
    if (number != UNCOIL_PC)
      saved_at[number] =
          (CALLEE_SAVED_REGISTERS & REGISTER_BIT(number)) != 0 ? slot -= SLOT_BYTES : 0;
  struct _Unwind_Context context;
  context_init(&context, walk, (uintptr_t)trace, NULL, saved_at);
  context_show_registers(&context, walk);
  uncoil_status status;
  while (LIKELY((status = walk_describe(walk, false)) == UNCOIL_OK)) {
    context_show_site(&context, walk);
    if (UNLIKELY(trace(&context, argument) != _URC_NO_REASON)) {
      reach_ended_well(&walk->reach);
      return finish(walk, UNCOIL_OK);
    }
    const uint64_t shape = walk->site.shape;
    uint64_t cfa;
    if (walk_step_is_usual(walk, &cfa)) {
      walk_take_step(walk, shape, cfa, saved_at);
      /* From one call to the next, only this much changes. */
      context.reg[column_of_register(UNCOIL_PC)] = context.ip = walk_pc(walk);
      context.reg[column_of_register(UNCOIL_SP)] = context.callee_cfa = cfa;
      if (shape >> SHAPE_FLAG_BITS != 0)
        context_copy(&context, walk, CALLEE_SAVED_REGISTERS);
    } else if ((status = walk_step_any(walk, saved_at)) == UNCOIL_OK) {
      context_show_registers(&context, walk);
    } else {
      return finish(walk, status);
    }
  }
  /* A frame without a site is still a frame, and libgcc's callers expect the IP of 0 that follows
     the outermost. Junk is neither. */
  if (status != UNCOIL_BAD_ADDRESS) {
    context_show_siteless_frame(&context, walk);
    if (trace(&context, argument) != _URC_NO_REASON)
      status = UNCOIL_OK;
  }
  return finish(walk, status);
}
