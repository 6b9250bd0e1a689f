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
  walk_begin(walk);
  /* The return address, and below it the registers as entry.S pushes them. */
  static const uint8_t pushed[] = {UNCOIL_RIP, UNCOIL_RBX, UNCOIL_RBP, UNCOIL_R12,
                                   UNCOIL_R13, UNCOIL_R14, UNCOIL_R15};
  uint64_t saved_at[UNCOIL_REGISTER_COUNT] = {0};
#pragma GCC unroll 7
  for (size_t i = 0; i < COUNT_OF(pushed); i++)
    saved_at[pushed[i]] = walk_sp(walk) - (i + 1) * SLOT_BYTES;
  struct _Unwind_Context context;
  context_init(&context, walk, (uintptr_t)trace, NULL, saved_at);
  context_show_registers(&context, walk);
  uncoil_status status;
  while (LIKELY((status = walk_describe(walk)) == UNCOIL_OK)) {
    context_show_site(&context, walk);
    if (UNLIKELY(trace(&context, argument) != _URC_NO_REASON)) {
      walk_ended_well(walk);
      return finish(walk, UNCOIL_OK);
    }
    const uint64_t shape = walk->site.shape;
    const uint64_t cfa =
        shape_cfa(shape, walk->site.cfa_offset, walk_sp(walk), walk->registers.value[UNCOIL_RBP]);
    if (frame_is_warm(shape, walk_sp(walk), cfa, walk->stack_limit)) {
      walk_pop(walk, shape, cfa, saved_at);
      /* From one call to the next, only this much changes. */
      context.reg[UNCOIL_RIP] = context.ip = walk_ip(walk);
      context.reg[UNCOIL_RSP] = context.callee_cfa = cfa;
      if (shape >> SHAPE_LIST_SHIFT != 0)
        context_copy_callee_saved(&context, walk);
    } else if ((status = walk_step_any(walk, saved_at, NULL)) == UNCOIL_OK) {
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
