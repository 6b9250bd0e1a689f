/* A throw that is about to fail.

   None fails on the cache's word alone. A table can change in place, with no load or registration
   to show it; so a throw that is about to fail first compares what it relied on with the tables. */
#include "unwind/core/abi/phase.h"
#include "unwind/core/base/message.h"
#include "unwind/core/cache/answers.h"

/* One retry nets all that was stale. Only tables that never stop changing could ask for more. */
enum { MAX_RETRIES = 3 };

struct recheck {
  const struct walk *failed;
  struct exception *exception;
  uint64_t frames_left;
  uint64_t entry_point; /* The one that failed, or 0 until its frame is reached. */
  uint32_t retries;     /* Each has left a frame of that on the stack. */
  bool found_stale;
};

static bool site_is_stale(struct walk *walk) {
  const struct site *kept = &walk->site;
  struct site fresh;
  struct stamp stamp;
  if (kept->function_start == 0) /* A stub, which is never cached. */
    return false;
  const bool was_predicted = (kept->shape & SITE_UNPREDICTED) == 0;
  return site_from_tables(&walk->registers, &walk->checked, &walk->open, was_predicted, &fresh,
                          &stamp) != UNCOIL_OK ||
         fresh.shape != kept->shape || fresh.cfa_offset != kept->cfa_offset ||
         fresh.personality != kept->personality || fresh.lsda != kept->lsda ||
         fresh.function_start != kept->function_start ||
         (fresh.landing_pad != 0 && fresh.landing_pad != kept->landing_pad);
}

/* Only a stock personality's answer is ever kept, and asking one again shows nowhere. */
static NOINLINE bool answer_is_stale(struct walk *walk, struct exception *exception) {
  const enum answer_kind kind =
      answer_kind(answer_recall(walk_pc(walk), exception, &walk->checked, NULL));
  struct _Unwind_Context context;
  return (kind == ANSWER_PASS || kind == ANSWER_CLEANUP) &&
         ask_personality(walk, _UA_SEARCH_PHASE, exception, &context) == _URC_HANDLER_FOUND;
}

static _Unwind_Reason_Code recheck_frame(struct _Unwind_Context *context, void *data) {
  struct recheck *recheck = data;
  struct walk *walk = context->walk;
  if (walk == NULL)
    return _URC_NORMAL_STOP;
  if (walk->depth == 0) /* These frames have been read already, so none needs a probe. */
    walk_resume(walk, 0, true);
  /* The failed walk is in the frame of the entry point that the program called. */
  if (recheck->entry_point == 0) {
    if (walk_sp(walk) == address_of(recheck->failed))
      recheck->entry_point = walk->site.function_start;
    return _URC_NO_REASON;
  }
  recheck->retries += walk->site.function_start == recheck->entry_point;
  recheck->found_stale = site_is_stale(walk) ||
                         ((walk->site.shape & SITE_CLAUSES) != 0 && recheck->exception != NULL &&
                          answer_is_stale(walk, recheck->exception));
  return recheck->found_stale || --recheck->frames_left == 0 ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

bool cache_was_wrong(const struct walk *failed, failure cause, struct exception *exception) {
  if (cause == UNCOIL_NO_TABLE && hook_adopt_other_tables(lookup_address(&failed->registers)))
    return true;
  /* Where the frames ran out there is no site to check. */
  const uint64_t frames = failed->depth + !is_end_of_frames((uncoil_status)cause);
  if (!settings_allow_caching() || frames == 0)
    return false;
  struct recheck recheck = {.failed = failed, .exception = exception, .frames_left = frames};
  own_backtrace(recheck_frame, &recheck);
  if (recheck.found_stale)
    cache_forget();
  /* Another thread may have found it first. */
  return recheck.retries < MAX_RETRIES && cache_forgot_since(&failed->checked);
}

static const char *failure_text(const struct walk *walk, failure cause) {
  switch (cause) {
  case PERSONALITY_REFUSED:
    if ((walk->site.shape & SITE_BROKEN) == 0)
      return "the personality gave an error, or an answer that this phase forbids";
    return walk->site.personality != 0 ? status_text(UNCOIL_BAD_LSDA)
                                       : "malformed unwind table: its personality is not code";
  case STOP_FUNCTION_REFUSED:
    return "the stop function gave an answer other than _URC_NO_REASON";
  case STOP_FUNCTION_STAYED:
    return "the stop function did not leave";
  case SHADOW_STACK_DIFFERS:
    return "the return address differs from the shadow stack's";
  case UNCOIL_END_OF_STACK:
    return "no handler";
  default:
    return status_text((uncoil_status)cause);
  }
}

void report_failure(const struct walk *walk, const char *what, failure cause) {
  log_place(walk, what, failure_text(walk, cause));
}
