/* Phase 2: from each landing pad to the next, as far as the handler's. Nothing is carried from one
   pad to the next but the exception, so a destructor may throw, move to another thread or fiber, or
   rewrite the stack. */
#include <stdlib.h>

#include "unwind/core/abi/phase.h"
#include "unwind/core/abi/warm.h"
#include "unwind/core/cache/answers.h"

enum move { MOVE_ASK, MOVE_PASS, MOVE_LAND };

/* What to do at a site with work, short of the handler's frame, if that is known. */
ALWAYS_INLINE enum move recall_move(const struct site *site, uint64_t pc,
                                    const struct exception *exception,
                                    struct checked_stamps *checked) {
  if ((site->shape & SITE_CLEANUP) != 0)
    return MOVE_LAND;
  if (UNLIKELY((site->shape & SITE_CLAUSES) == 0))
    return MOVE_ASK;
  const enum answer_kind kind = answer_kind(answer_recall(pc, exception, checked, NULL));
  return kind == ANSWER_CLEANUP ? MOVE_LAND : kind == ANSWER_PASS ? MOVE_PASS : MOVE_ASK;
}

/* In the handler's frame a stock personality goes where phase 1 said, whatever site a destructor has
   moved the frame to. The clause's selector if that is this site's pad; or 0, and it must be asked. */
ALWAYS_INLINE uint64_t chosen_selector(const struct site *site, const struct exception *exception) {
  const struct cxx_catch *found = &cxx_header_of(exception)->found;
  const bool is_chosen = (site->shape & SITE_CLAUSES) != 0 && cxx_is_native(exception) &&
                         found->landing_pad == site->landing_pad && found->selector > 0;
  return LIKELY(is_chosen) ? (uint64_t)found->selector : 0;
}

/* ---- The general route ---- */

/* Lands in a described frame that has work, if it should. Otherwise says whether the frame may be
   left. Not inline, so that its context is off the stack during steps. */
static NOINLINE bool visit_frame(struct walk *walk, struct exception *exception) {
  const bool is_handler = frame_identity(walk) == exception->target;
  uint64_t selector = 0;
  enum move move = MOVE_ASK;
  if (!is_handler)
    move = recall_move(&walk->site, walk_pc(walk), exception, &walk->checked);
  else if ((selector = chosen_selector(&walk->site, exception)) != 0)
    move = MOVE_LAND;
  if (move == MOVE_PASS)
    return true;
  struct _Unwind_Context context;
  if (move == MOVE_ASK) {
    const _Unwind_Reason_Code code = ask_personality(
        walk, _UA_CLEANUP_PHASE | (is_handler ? _UA_HANDLER_FRAME : 0), exception, &context);
    if (code != _URC_INSTALL_CONTEXT)
      return code == _URC_CONTINUE_UNWIND && !is_handler;
  }
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  if (is_handler)
    watch(THROW_LANDS, exception, walk);
  if (move == MOVE_ASK)
    land_as_asked(walk, &context);
  enter_pad(walk, exception, selector);
}

/* From the walk's frame to the next landing. Returns only on failure. */
static NOINLINE failure clean_up(struct walk *walk, struct exception *exception) {
  uncoil_status status;
  do {
    if ((status = walk_describe(walk, true)) != UNCOIL_OK)
      break;
    if (differs_from_shadow_stack(walk, exception))
      return SHADOW_STACK_DIFFERS;
    const bool has_work =
        (walk->site.shape & SITE_HAS_WORK) != 0 ||
        (frame_identity(walk) == exception->target && walk->site.personality != 0);
    if (has_work && !visit_frame(walk, exception))
      return PERSONALITY_REFUSED;
  } while ((status = walk_step(walk, NULL)) == UNCOIL_OK);
  return status;
}

/* ---- The warm route ---- */

__attribute__((noreturn)) ALWAYS_INLINE void
land_warm(const struct warm *warm, const struct exception *exception, uint64_t selector) {
  uint64_t *value = warm->walk->registers.value;
  stats_add(UNCOIL_COUNT_FRAMES, warm->depth);
  if (selector != 0)
    watch_call(THROW_LANDS, exception, warm->pc, warm->sp, warm->depth);
  value[PAD_EXCEPTION_REGISTER] = address_of(exception);
  value[PAD_SELECTOR_REGISTER] = selector;
  land(value, sp_at_pad(warm->sp, warm->site.args_size), warm->site.landing_pad, 0);
}

/* Returns if it cannot reach the next landing, at the frame that stopped it. */
ALWAYS_INLINE void clean_up_warm(struct warm *warm, const struct exception *exception) {
  while (LIKELY(warm_describe(warm, SITE_PART_LANDING))) {
    if (warm->sp == exception->target) {
      const uint64_t selector = chosen_selector(&warm->site, exception);
      if (UNLIKELY(selector == 0))
        break;
      land_warm(warm, exception, selector);
    }
    if (LIKELY((warm->site.shape & SITE_HAS_WORK) != 0)) {
      const enum move move = recall_move(&warm->site, warm->pc, exception, &warm->walk->checked);
      if (LIKELY(move == MOVE_LAND))
        land_warm(warm, exception, 0);
      if (UNLIKELY(move == MOVE_ASK))
        break;
    }
    if (UNLIKELY(!warm_step(warm)))
      break;
  }
}

/* Steps out of the frame that called _Unwind_Resume, which nearly always has no work. Outside the
   loop, this step has branches of its own for the CPU to predict. */
ALWAYS_INLINE void leave_pad(struct warm *warm) {
  if (LIKELY(warm_describe(warm, SITE_PART_STEP) && (warm->site.shape & SITE_HAS_WORK) == 0))
    warm_step(warm);
  warm->hint = site_home(warm->pc);
}

/* Returns only on failure. Only the general route compares each frame with a shadow stack. */
ALWAYS_INLINE failure clean_up_from(struct walk *walk, uint64_t pc, uint64_t sp, bool is_in_pad,
                                    struct exception *exception) {
  /* Phase 1 has read the stack as far as the handler's frame, so that is the limit. */
  struct warm warm = warm_begin(walk, pc, sp, exception->target);
  if (LIKELY(walk->shadow_stack == 0)) {
    if (is_in_pad)
      leave_pad(&warm);
    clean_up_warm(&warm, exception);
  }
  warm_leave(&warm);
  return clean_up(walk, exception);
}

/* ---- The two ways in ---- */

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code run_cleanup_phase(struct exception *exception,
                                                           struct walk *walk) {
  const failure cause = clean_up_from(walk, walk_pc(walk), walk_sp(walk), false, exception);
  if (setting_is_on(SETTING_LOG))
    report_failure(walk, "phase 2 failed at ", cause);
  return _URC_FATAL_PHASE2_ERROR;
}

CALLED_FROM_ASSEMBLY void resume_unwind(struct exception *exception, struct walk *walk, uint64_t pc,
                                        uint64_t sp) {
  failure cause;
  cache_open(); /* Another unwinder may have begun the throw. */
  if (LIKELY(exception->stop == NULL)) {
    checked_init(&walk->checked);
    cause = clean_up_from(walk, pc, sp, true, exception);
    if (cache_was_wrong(walk, cause, NULL))
      own_resume(exception);
  } else {
    walk->registers.value[UNCOIL_PC] = pc;
    walk->registers.value[UNCOIL_SP] = sp;
    cause = run_forced_phase(walk, exception);
  }
  /* After a cleanup there is nobody to return an error to. */
  report_failure(walk, "cannot resume unwinding at ", cause);
  abort();
}
