/* Raising an exception, and phase 1: the search for its handler. */
#include "unwind/core/abi/phase.h"
#include "unwind/core/cache/answers.h"

/* Set by the first search. Most processes never make a second, so nothing is learnt from it. */
static START_UP_DATA atomic_bool has_searched;

/* ---- The plain search ---- */

static struct verdict verdict_of_catch(const struct walk *walk, const struct exception *exception) {
  const struct cxx_catch *found = &cxx_header_of(exception)->found;
  const uint64_t action_offset = found->action_record - found->lsda;
  const uint64_t adjustment = found->adjusted_pointer - cxx_thrown_object(exception);
  const struct verdict verdict = {VERDICT_CATCH, (uint32_t)found->selector & 0x1fff,
                                  action_offset & 0xffffff, adjustment & 0xffffff};
  /* The first two also show that this runtime's header is laid out as we expect. */
  return found->lsda == walk->site.lsda && found->landing_pad == walk->site.landing_pad &&
                 found->selector > 0 && verdict.selector == found->selector &&
                 verdict.action_offset == action_offset && verdict.adjustment == adjustment
             ? verdict
             : (struct verdict){.kind = VERDICT_ASK};
}

/* A stock personality changes nothing but the context here, so it can be asked ahead of time. */
static struct verdict verdict_of_passing(struct walk *walk, struct exception *exception,
                                         struct _Unwind_Context *context) {
  const _Unwind_Reason_Code code = ask_personality(walk, _UA_CLEANUP_PHASE, exception, context);
  if (code == _URC_CONTINUE_UNWIND)
    return (struct verdict){.kind = VERDICT_PASS};
  const bool enters_cleanup = code == _URC_INSTALL_CONTEXT &&
                              context->ip == walk->site.landing_pad &&
                              context->reg[UNCOIL_RDX] == 0;
  return (struct verdict){.kind = enters_cleanup ? VERDICT_CLEANUP : VERDICT_ASK};
}

/* Sets `*learnt` if it is not null. Not inline, so that its context is off the stack afterwards. */
static NOINLINE _Unwind_Reason_Code ask_in_search(struct walk *walk, struct exception *exception,
                                                  struct verdict *learnt) {
  struct _Unwind_Context context;
  const _Unwind_Reason_Code code = ask_personality(walk, _UA_SEARCH_PHASE, exception, &context);
  if (learnt != NULL && code == _URC_HANDLER_FOUND)
    *learnt = verdict_of_catch(walk, exception);
  if (learnt != NULL && code == _URC_CONTINUE_UNWIND)
    *learnt = verdict_of_passing(walk, exception, &context);
  return code;
}

/* What the personality of a described SITE_ASK frame says, or said before. */
static _Unwind_Reason_Code search_frame(struct walk *walk, struct exception *exception,
                                        bool may_learn) {
  struct verdict verdict = {.kind = VERDICT_ASK};
  if ((walk->site.shape & SITE_CLAUSES) != 0 && may_learn)
    verdict =
        answer_recall(walk_ip(walk), exception, &walk->proofs, &cxx_header_of(exception)->found);
  if (verdict.kind > VERDICT_ASK)
    return verdict.kind == VERDICT_CATCH ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;
  const bool learns = verdict.kind == VERDICT_NONE;
  watch(THROW_ASKS, exception, walk);
  const _Unwind_Reason_Code code = ask_in_search(walk, exception, learns ? &verdict : NULL);
  if (learns && verdict.kind != VERDICT_NONE)
    answer_keep(walk_ip(walk), &walk->site, exception, &walk->proofs, verdict);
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

/* Searches from a described frame, and uses the walk up. */
static NOINLINE _Unwind_Reason_Code search(struct walk *walk, struct exception *exception) {
  const bool may_learn = LOAD_RELAXED(has_searched);
  if (!may_learn)
    STORE_RELAXED(has_searched, true);
  for (;;) {
    if ((walk->site.shape & SITE_ASK) != 0) {
      const _Unwind_Reason_Code code = search_frame(walk, exception, may_learn);
      if (code == _URC_HANDLER_FOUND)
        break;
      if (code != _URC_CONTINUE_UNWIND)
        return search_failed(walk, exception, PERSONALITY_REFUSED);
    }
    uncoil_status status = walk_step(walk, NULL);
    if (status != UNCOIL_OK || (status = walk_seek(walk, SITE_ASK)) != UNCOIL_OK)
      return search_failed(walk, exception, status);
  }
  exception->target = frame_identity(walk);
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  watch(THROW_FINDS_HANDLER, exception, walk);
  return _URC_HANDLER_FOUND;
}

/* ---- The search from memory ---- */

static NOINLINE void tell_watcher_of_handler(const struct exception *exception, uint64_t ip,
                                             struct proofs *proofs) {
  struct site site = {0};
  site_recall(ip, proofs, &site);
  hook_watch_throw(
      THROW_FINDS_HANDLER, exception,
      &(struct watched_frame){ip, exception->target, site.function_start, site.lsda, UNCOIL_OK, 0});
}

/* Searches from a described frame by cached sites and answers alone, for which %rsp, %rbp and the
   return address are enough. It calls no personality and leaves the walk where it is. False if it
   meets anything else. */
ALWAYS_INLINE bool search_from_memory(struct walk *walk, struct exception *exception) {
  uint64_t sp = walk_sp(walk);
  uint64_t key = walk_ip(walk);
  uint64_t rbp = walk->registers.value[UNCOIL_RBP];
  uint64_t shape = walk->site.shape;
  uint32_t cfa_offset = walk->site.cfa_offset;
  struct ring_entry *entry = walk->entry;
  uint64_t frames = 0;
  for (;; frames++) {
    if ((shape & SITE_ASK) != 0) {
      if (UNLIKELY((shape & SITE_CLAUSES) == 0))
        return false;
      const struct verdict verdict =
          answer_recall(key, exception, &walk->proofs, &cxx_header_of(exception)->found);
      if (verdict.kind == VERDICT_CATCH)
        break;
      if (UNLIKELY(verdict.kind <= VERDICT_ASK))
        return false;
    }
    const uint64_t cfa = shape_cfa(shape, cfa_offset, sp, rbp);
    if (!frame_is_warm(shape, sp, cfa, walk->stack_limit))
      return false;
    sp = cfa;
    key = load_word(cfa - SLOT_BYTES);
    /* Without a branch, since which functions save it is hard to predict. */
    uint64_t saved =
        load_word(cfa - (shape_rbp_slot(shape) | (shape_rbp_slot(shape) == 0)) * SLOT_BYTES);
    __asm__("" : "+r"(saved));
    rbp = shape_rbp_slot(shape) != 0 ? saved : rbp;
    entry = ring_guess(entry, key);
    if (UNLIKELY(!site_read(entry, key, &walk->proofs, 0, &shape, &cfa_offset, NULL))) {
      struct site site;
      if ((entry = site_recall(key, &walk->proofs, &site)) == NULL)
        return false;
      shape = site.shape;
      cfa_offset = site.cfa_offset;
    }
  }
  exception->target = sp + (frames == 0 ? walk->cfa_gap : 0);
  stats_add(UNCOIL_COUNT_FRAMES, frames);
  if (is_watched())
    tell_watcher_of_handler(exception, key, &walk->proofs);
  return true;
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code raise_exception(struct exception *exception,
                                                         struct walk *walk) {
  const uint64_t start = walk_sp(walk) - SLOT_BYTES;
  const uint64_t first_limit = stack_throw_limit_at(start);
  walk_begin_within(walk, first_limit);
  walk->one_stack_limit = first_limit;
  exception->stop = NULL;
  watch(THROW_BEGINS, exception, walk);
  /* On a warm throw, the frames before the first that has work are walked once for both phases. */
  const uncoil_status status = walk_seek(walk, frames_to_visit(walk));
  stats_add(UNCOIL_COUNT_THROWS, 1);
  if (UNLIKELY(status != UNCOIL_OK))
    return search_failed(walk, exception, status);
  if (LIKELY(walk->one_stack_limit == first_limit && search_from_memory(walk, exception)))
    return clean_up_from(walk, exception);

  const _Unwind_Reason_Code code = search(walk, exception);
  if (code == _URC_HANDLER_FOUND && walk->one_stack_limit > first_limit)
    stack_remember_fiber(start, walk->one_stack_limit);
  return code;
}
