/* Phase 1: the search for a handler. */
#include "unwind/core/abi/phase.h"
#include "unwind/core/abi/warm.h"
#include "unwind/core/cache/answers.h"

/* ---- The general route ---- */

/* A stock personality changes nothing but the context here, so it can be asked ahead of time. */
static COLD uint64_t answer_of_passing(struct walk *walk, struct exception *exception,
                                       struct _Unwind_Context *context) {
  const _Unwind_Reason_Code code = ask_personality(walk, _UA_CLEANUP_PHASE, exception, context);
  if (code == _URC_CONTINUE_UNWIND)
    return ANSWER_PASS;
  const bool enters_cleanup = code == _URC_INSTALL_CONTEXT &&
                              context->ip == walk->site.landing_pad &&
                              context->reg[column_of_register(PAD_SELECTOR_REGISTER)] == 0;
  return enters_cleanup ? ANSWER_CLEANUP : ANSWER_ASK;
}

/* Neither is inline, so that their contexts are off the stack afterwards. */
static NOINLINE _Unwind_Reason_Code ask_to_learn(struct walk *walk, struct exception *exception,
                                                 uint64_t *answer) {
  struct _Unwind_Context context;
  const _Unwind_Reason_Code code = ask_personality(walk, _UA_SEARCH_PHASE, exception, &context);
  if (code == _URC_HANDLER_FOUND)
    *answer = answer_of_catch(&walk->site, exception);
  if (code == _URC_CONTINUE_UNWIND)
    *answer = answer_of_passing(walk, exception, &context);
  return code;
}

static NOINLINE _Unwind_Reason_Code ask_in_search(struct walk *walk, struct exception *exception) {
  struct _Unwind_Context context;
  watch(THROW_ASKS, exception, walk);
  return ask_personality(walk, _UA_SEARCH_PHASE, exception, &context);
}

/* What the personality of a described SITE_CLAUSES frame said before, or says now. */
static NOINLINE _Unwind_Reason_Code search_clauses(struct walk *walk, struct exception *exception) {
  const uint64_t pc = walk_pc(walk);
  uint64_t answer = answer_recall(pc, exception, &walk->checked, &cxx_header_of(exception)->found);
  if (answer > ANSWER_ASK)
    return answer_kind(answer) == ANSWER_CATCH ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;
  if (answer == ANSWER_ASK || !answer_is_worth_keeping(pc, &walk->site, exception, &walk->checked))
    return ask_in_search(walk, exception);
  /* Learning asks once more than libgcc does, which a program's own type_info class would notice. */
  const enum type_constancy constancy = answer_constancy(pc, &walk->site, exception);
  answer = ANSWER_ASK;
  if (constancy != TYPE_VARIES)
    watch(THROW_ASKS, exception, walk);
  const _Unwind_Reason_Code code = constancy != TYPE_VARIES ? ask_to_learn(walk, exception, &answer)
                                                            : ask_in_search(walk, exception);
  answer_keep(pc, &walk->site, exception, &walk->checked, answer, constancy);
  return code;
}

static COLD _Unwind_Reason_Code search_failed(const struct walk *walk, struct exception *exception,
                                              failure cause) {
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  if (cache_was_wrong(walk, cause, exception))
    return own_raise(exception);
  const uncoil_status status =
      cause == PERSONALITY_REFUSED ? UNCOIL_BAD_LSDA : (uncoil_status)cause;
  if (is_watched())
    tell_watcher(THROW_FAILS, exception, walk, status);
  if (setting_is_on(SETTING_LOG))
    report_failure(walk, "throw failed at ", cause);
  return is_end_of_frames(status) ? _URC_END_OF_STACK : _URC_FATAL_PHASE1_ERROR;
}

static NOINLINE _Unwind_Reason_Code search(struct walk *walk, struct exception *exception) {
  for (;;) {
    uncoil_status status = walk_describe(walk, true);
    if (status != UNCOIL_OK)
      return search_failed(walk, exception, status);
    const uint64_t shape = walk->site.shape;
    const _Unwind_Reason_Code code = (shape & SITE_ASK) == 0       ? _URC_CONTINUE_UNWIND
                                     : (shape & SITE_CLAUSES) != 0 ? search_clauses(walk, exception)
                                                                   : ask_in_search(walk, exception);
    if (code == _URC_HANDLER_FOUND)
      break;
    if (code != _URC_CONTINUE_UNWIND)
      return search_failed(walk, exception, PERSONALITY_REFUSED);
    if ((status = walk_step(walk, NULL)) != UNCOIL_OK)
      return search_failed(walk, exception, status);
  }
  exception->target = frame_identity(walk);
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  watch(THROW_FINDS_HANDLER, exception, walk);
  return _URC_HANDLER_FOUND;
}

/* ---- The warm route ---- */

/* True at a frame that is known to catch the exception, whose header it has then filled in. */
ALWAYS_INLINE bool search_warm(struct warm *warm, struct exception *exception) {
  while (LIKELY(warm_describe(warm, SITE_PART_STEP))) {
    if (UNLIKELY((warm->site.shape & SITE_ASK) != 0)) {
      if (UNLIKELY((warm->site.shape & SITE_CLAUSES) == 0))
        break;
      const enum answer_kind kind = answer_kind(answer_recall(
          warm->pc, exception, &warm->walk->checked, &cxx_header_of(exception)->found));
      if (kind == ANSWER_CATCH)
        return true;
      if (UNLIKELY(kind <= ANSWER_ASK))
        break;
    }
    if (UNLIKELY(!warm_step(warm)))
      break;
  }
  return false;
}

/* AddressSanitizer's wrapper of _Unwind_RaiseException calls this, to forget the red zones of the frames
   that a throw leaves. A preloaded uncoil comes ahead of that wrapper. */
extern void __asan_handle_no_return(void) __attribute__((weak, visibility("default")));

static NOINLINE void announce_throw(const struct exception *exception, const struct walk *walk) {
  if (__asan_handle_no_return != NULL)
    __asan_handle_no_return();
  cache_open();
  stats_add(UNCOIL_COUNT_THROWS, 1);
  watch_call(THROW_BEGINS, exception, walk_pc(walk), walk_sp(walk), 0);
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code run_search_phase(struct exception *exception,
                                                          struct walk *walk) {
  exception->stop = NULL;
  if (UNLIKELY(__asan_handle_no_return != NULL || !cache_is_open() ||
               setting_is_on(SETTING_STATS | SETTING_WATCH | SETTING_LOG)))
    announce_throw(exception, walk);
  checked_init(&walk->checked);
  struct warm warm = warm_begin(walk, walk_pc(walk), walk_sp(walk), plausible_limit(walk_sp(walk)));
  if (UNLIKELY(!search_warm(&warm, exception))) {
    warm_leave(&warm);
    return search(walk, exception);
  }
  exception->target = warm.sp;
  stats_add(UNCOIL_COUNT_FRAMES, warm.depth);
  watch_call(THROW_FINDS_HANDLER, exception, warm.pc, warm.sp, warm.depth);
  return _URC_HANDLER_FOUND;
}
