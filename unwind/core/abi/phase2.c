/* Phase 2: from each landing pad to the next, as far as the handler's. Nothing is carried from one
   pad to the next but the exception, so a destructor may throw, move to another thread or fiber, or
   rewrite the stack. */
#include <stdlib.h>

#include "unwind/core/abi/phase.h"
#include "unwind/core/cache/answers.h"

__attribute__((noreturn)) ALWAYS_INLINE void
count_and_enter_pad(struct walk *walk, struct exception *exception, uint64_t selector) {
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  enter_pad(walk, exception, selector);
}

/* Returns only if the personality does not ask for a landing. */
static NOINLINE _Unwind_Reason_Code ask_in_cleanup(struct walk *walk, struct exception *exception,
                                                   bool is_handler) {
  struct _Unwind_Context context;
  const _Unwind_Reason_Code code = ask_personality(
      walk, _UA_CLEANUP_PHASE | (is_handler ? _UA_HANDLER_FRAME : 0), exception, &context);
  if (code != _URC_INSTALL_CONTEXT)
    return code;
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  if (is_handler)
    watch(THROW_LANDS, exception, walk);
  walk_land(walk, context.reg, context.ip);
}

/* Lands in a described SITE_ASK frame if it should. Otherwise says whether the frame may be left. */
ALWAYS_INLINE bool visit_asking_frame(struct walk *walk, struct exception *exception) {
  const bool is_handler = frame_identity(walk) == exception->target;
  if (LIKELY((walk->site.shape & SITE_CLAUSES) != 0)) {
    const struct verdict verdict = answer_recall(walk_ip(walk), exception, &walk->proofs, NULL);
    if (is_handler && verdict.kind == VERDICT_CATCH) {
      watch(THROW_LANDS, exception, walk);
      count_and_enter_pad(walk, exception, verdict.selector);
    }
    if (!is_handler && verdict.kind == VERDICT_CLEANUP)
      count_and_enter_pad(walk, exception, 0);
    if (!is_handler && verdict.kind == VERDICT_PASS)
      return true;
  }
  return ask_in_cleanup(walk, exception, is_handler) == _URC_CONTINUE_UNWIND && !is_handler;
}

/* From a described frame to the next landing. Returns only on failure. */
static NOINLINE failure run_cleanup_phase(struct walk *walk, struct exception *exception) {
  for (;;) {
    if (differs_from_shadow_stack(walk, exception))
      return SHADOW_STACK_DIFFERS;
    if ((walk->site.shape & SITE_CLEANUP) != 0)
      count_and_enter_pad(walk, exception, 0);
    if ((walk->site.shape & SITE_ASK) != 0 && !visit_asking_frame(walk, exception))
      return PERSONALITY_REFUSED;
    uncoil_status status = walk_step(walk, NULL);
    if (status != UNCOIL_OK || (status = walk_seek(walk, frames_to_visit(walk))) != UNCOIL_OK)
      return status;
  }
}

static COLD _Unwind_Reason_Code cleanup_failed(const struct walk *walk, failure cause) {
  if (setting_is_on(SETTING_LOG))
    report_failure(walk, "phase 2 failed at ", cause);
  return _URC_FATAL_PHASE2_ERROR;
}

_Unwind_Reason_Code clean_up_from(struct walk *walk, struct exception *exception) {
  const failure cause = run_cleanup_phase(walk, exception);
  return cleanup_failed(walk, cause);
}

/* Phase 1 has read the stack as far as the handler's frame, so that is the limit. */
ALWAYS_INLINE void begin_cleanup_walk(struct walk *walk, const struct exception *exception) {
  walk_begin_within(walk, exception->target);
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code clean_up_from_start(struct exception *exception,
                                                             struct walk *walk) {
  begin_cleanup_walk(walk, exception);
  const uncoil_status status = walk_seek(walk, frames_to_visit(walk));
  return status == UNCOIL_OK ? clean_up_from(walk, exception) : cleanup_failed(walk, status);
}

/* After a cleanup there is nobody to return an error to. */
__attribute__((noreturn)) static COLD void cannot_resume(const struct walk *walk, failure cause) {
  report_failure(walk, "cannot resume unwinding at ", cause);
  abort();
}

CALLED_FROM_ASSEMBLY void resume_unwind(struct exception *exception, struct walk *walk) {
  failure cause;
  if (UNLIKELY(exception->stop != NULL)) {
    walk_begin(walk);
    cause = run_forced_phase(walk, exception);
    cannot_resume(walk, cause);
  }
  begin_cleanup_walk(walk, exception);
  cause = walk_seek(walk, frames_to_visit(walk));
  if (LIKELY(cause == UNCOIL_OK && (walk->site.shape & SITE_CLEANUP) != 0 &&
             walk->shadow_stack == 0))
    count_and_enter_pad(walk, exception, 0);
  if (cause == UNCOIL_OK)
    cause = run_cleanup_phase(walk, exception);
  cannot_resume(walk, cause);
}
