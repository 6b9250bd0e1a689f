/* Phase 1: the search for a handler. */
#include "unwind/core/abi/phase.h"
#include "unwind/core/abi/warm.h"
#include "unwind/core/cache/answers.h"

/* ---- The plain route ---- */

/* A stock personality changes nothing but the context here, so it can be asked ahead of time. */
static COLD uint64_t answer_of_passing(struct walk *walk, struct exception *exception,
                                       struct _Unwind_Context *context) {
  const _Unwind_Reason_Code code = ask_personality(walk, _UA_CLEANUP_PHASE, exception, context);
  if (code == _URC_CONTINUE_UNWIND)
    return ANSWER_PASS;
  const bool enters_cleanup = code == _URC_INSTALL_CONTEXT &&
                              context->ip == walk->site.landing_pad &&
                              context->reg[UNCOIL_RDX] == 0;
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
  return ask_personality(walk, _UA_SEARCH_PHASE, exception, &context);
}

/* What the personality of a described SITE_ASK frame says, or said before. */
static _Unwind_Reason_Code search_frame(struct walk *walk, struct exception *exception) {
  uint64_t answer = ANSWER_ASK;
  if ((walk->site.shape & SITE_CLAUSES) != 0)
    answer =
        answer_recall(walk_ip(walk), exception, &walk->proofs, &cxx_header_of(exception)->found);
  if (answer > ANSWER_ASK)
    return answer_kind(answer) == ANSWER_CATCH ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;
  watch(THROW_ASKS, exception, walk);
  if (answer == ANSWER_ASK ||
      !answer_is_worth_keeping(walk_ip(walk), &walk->site, exception, &walk->proofs))
    return ask_in_search(walk, exception);
  /* Learning asks once more than libgcc does, which a program's own type_info class would notice. */
  answer = ANSWER_ASK;
  const _Unwind_Reason_Code code = answer_is_constant(walk_ip(walk), &walk->site, exception)
                                       ? ask_to_learn(walk, exception, &answer)
                                       : ask_in_search(walk, exception);
  answer_keep(walk_ip(walk), &walk->site, exception, &walk->proofs, answer);
  return code;
}

static COLD _Unwind_Reason_Code search_failed(const struct walk *walk,
                                              const struct exception *exception, failure cause) {
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  const uncoil_status status =
      cause == PERSONALITY_REFUSED ? UNCOIL_BAD_LSDA : (uncoil_status)cause;
  if (is_watched())
    tell_watcher(THROW_FAILS, exception, walk, status);
  if (setting_is_on(SETTING_LOG))
    report_failure(walk, "throw failed at ", cause);
  return is_end_of_frames(status) ? _URC_END_OF_STACK : _URC_FATAL_PHASE1_ERROR;
}

static NOINLINE _Unwind_Reason_Code search(struct walk *walk, struct exception *exception,
                                           bool is_described) {
  const uint64_t first_limit = walk->stack_limit;
  for (;; is_described = false) {
    uncoil_status status = is_described ? UNCOIL_OK : walk_describe(walk);
    if (status != UNCOIL_OK)
      return search_failed(walk, exception, status);
    const _Unwind_Reason_Code code =
        (walk->site.shape & SITE_ASK) != 0 ? search_frame(walk, exception) : _URC_CONTINUE_UNWIND;
    if (code == _URC_HANDLER_FOUND)
      break;
    if (code != _URC_CONTINUE_UNWIND)
      return search_failed(walk, exception, PERSONALITY_REFUSED);
    if ((status = walk_step(walk, NULL)) != UNCOIL_OK)
      return search_failed(walk, exception, status);
  }
  if (UNLIKELY(walk->stack_limit != first_limit))
    walk_found_handler(walk);
  exception->target = frame_identity(walk);
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  watch(THROW_FINDS_HANDLER, exception, walk);
  return _URC_HANDLER_FOUND;
}

/* ---- The warm route ---- */

/* True at a frame that is known to catch the exception, whose header it has then filled in. */
ALWAYS_INLINE bool search_warm(struct warm *warm, struct exception *exception) {
  for (; LIKELY(warm_describe(warm)); warm_guess(warm)) {
    if (UNLIKELY((warm->shape & SITE_ASK) != 0)) {
      if (UNLIKELY((warm->shape & SITE_CLAUSES) == 0))
        break;
      const enum answer_kind kind = answer_kind(answer_recall(
          warm->ip, exception, &warm->walk->proofs, &cxx_header_of(exception)->found));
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

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code run_search_phase(struct exception *exception,
                                                          struct walk *walk) {
  const uint64_t start = walk_sp(walk) - SLOT_BYTES;
  const uint64_t stack_limit = stack_limit_at(start);
  exception->stop = NULL;
  stats_add(UNCOIL_COUNT_THROWS, 1);
  watch_call(THROW_BEGINS, exception, walk_ip(walk), walk_sp(walk), NULL);
  proofs_init(&walk->proofs);
  struct warm warm = warm_begin(walk, walk_ip(walk), walk_sp(walk), stack_limit);
  if (UNLIKELY(!search_warm(&warm, exception))) {
    const bool is_described = warm_leave(&warm);
    walk->stack_start = start;
    return search(walk, exception, is_described);
  }
  exception->target = warm.sp;
  stats_add(UNCOIL_COUNT_FRAMES, warm.depth);
  watch_call(THROW_FINDS_HANDLER, exception, warm.ip, warm.sp, &walk->proofs);
  return _URC_HANDLER_FOUND;
}
