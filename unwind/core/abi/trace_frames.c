/* _Unwind_Backtrace. */
#include "unwind/core/abi/entry.h"
#include "unwind/core/base/stats.h"
#include "unwind/core/base/status_text.h"
#include "unwind/core/walk/log.h"

static _Unwind_Reason_Code finish(const struct walk *walk, uncoil_status status) {
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  if (UNLIKELY(setting_is_on(SETTING_LOG)) && status != UNCOIL_END_OF_STACK && status != UNCOIL_OK)
    log_failure(walk, "backtrace ended at ", status_text(status));
  /* LuaJIT's traces have a personality and no rules: as good as no table, for a backtrace. */
  return is_end_of_frames(status) || status == UNCOIL_NO_RULES ? _URC_END_OF_STACK
                                                               : _URC_FATAL_PHASE1_ERROR;
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code trace_frames(_Unwind_Trace_Fn trace, void *argument,
                                                      struct walk *walk) {
  struct position at = walk_begin(walk);
  struct _Unwind_Context context;
  context_init(&context, walk, (uintptr_t)trace, NULL);
  context_show_registers(&context, walk);
  uncoil_status status;
  while (LIKELY((status = walk_seek(walk, ROW_ANY, &at)) == UNCOIL_OK)) {
    context_show_row(&context, walk);
    if (UNLIKELY(trace(&context, argument) != _URC_NO_REASON))
      return finish(walk, UNCOIL_OK);
    const struct stride stride = walk_stride(walk);
    if (LIKELY(walk->registers.interrupted == 0 && walk_try_step(walk, stride, &at))) {
      /* From one call to the next, only this much changes. */
      context.reg[UNCOIL_RIP] = context.ip = at.key;
      context.reg[UNCOIL_RSP] = context.callee_cfa = at.sp;
      if (stride.shape >> SHAPE_LIST_SHIFT != 0)
        context_copy_callee_saved(&context, walk);
    } else if ((status = walk_step(walk, &at)) == UNCOIL_OK) {
      context_show_registers(&context, walk);
    } else {
      return finish(walk, status);
    }
  }
  /* A frame without a row is still a frame, and libgcc's callers expect the IP of 0 that follows
     the outermost. Junk is neither. */
  if (status != UNCOIL_BAD_ADDRESS) {
    context_show_rowless_frame(&context, walk);
    if (trace(&context, argument) != _URC_NO_REASON)
      status = UNCOIL_OK;
  }
  return finish(walk, status);
}
