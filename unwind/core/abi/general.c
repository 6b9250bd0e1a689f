/* The general route through the two phases (psABI 6.2.1), which learns what is not cached and calls
   personalities. The warm route (warm.c) hands over to it at the first frame that it cannot pass. */
#include "unwind/core/abi/phase.h"
#include "unwind/core/cache/answers.h"

/* ---- Phase 1: the search for a handler */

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

/* Learns `*answer` unless that is null. Not inline, so that its context is off the stack afterwards. */
static NOINLINE _Unwind_Reason_Code ask_in_search(struct walk *walk, struct exception *exception,
                                                  uint64_t *answer) {
  struct _Unwind_Context context;
  watch(THROW_ASKS, exception, walk);
  const _Unwind_Reason_Code code = ask_personality(walk, _UA_SEARCH_PHASE, exception, &context);
  if (answer != NULL && code == _URC_HANDLER_FOUND)
    *answer = answer_of_catch(&walk->site, exception);
  if (answer != NULL && code == _URC_CONTINUE_UNWIND)
    *answer = answer_of_passing(walk, exception, &context);
  return code;
}

/* What the personality of a described SITE_CLAUSES frame said before, or says now. */
static NOINLINE _Unwind_Reason_Code search_clauses(struct walk *walk, struct exception *exception) {
  const uint64_t pc = walk_pc(walk);
  uint64_t answer = answer_recall(pc, exception, &walk->checked, &cxx_header_of(exception)->found);
  if (answer_is_known(answer))
    return answer_kind(answer) == ANSWER_CATCH ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;
  if (answer == ANSWER_ASK || !answer_is_worth_keeping(pc, &walk->site, exception, &walk->checked))
    return ask_in_search(walk, exception, NULL);
  /* Learning asks once more than libgcc does, which a program's own type_info class would notice. */
  const enum type_constancy constancy =
      cxx_answer_constancy(&walk->site, pc - 1, cxx_thrown_type(exception));
  answer = ANSWER_ASK;
  const _Unwind_Reason_Code code =
      ask_in_search(walk, exception, constancy != TYPE_VARIES ? &answer : NULL);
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

NOINLINE _Unwind_Reason_Code search_general(struct walk *walk, struct exception *exception) {
  for (;;) {
    uncoil_status status = walk_describe(walk, true);
    if (status != UNCOIL_OK)
      return search_failed(walk, exception, status);
    const uint64_t shape = walk->site.shape;
    const _Unwind_Reason_Code code = (shape & SITE_ASK) == 0 ? _URC_CONTINUE_UNWIND
                                     : (shape & SITE_CLAUSES) != 0
                                         ? search_clauses(walk, exception)
                                         : ask_in_search(walk, exception, NULL);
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

/* ---- Phase 2: on to the next landing pad */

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

NOINLINE failure clean_up_general(struct walk *walk, struct exception *exception) {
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
