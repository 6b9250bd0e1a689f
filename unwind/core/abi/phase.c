#include "unwind/core/abi/phase.h"

#include "unwind/core/base/status_text.h"
#include "unwind/core/walk/log.h"

static const char *failure_text(const struct walk *walk, failure cause) {
  switch (cause) {
  case PERSONALITY_REFUSED:
    if ((walk->site.shape & SITE_BAD_LSDA) != 0)
      return status_text(UNCOIL_BAD_LSDA);
    return (walk->site.shape & SITE_BAD_PERSONALITY) != 0
               ? "malformed unwind table: its personality is not code"
               : "the personality gave an error, or an answer that this phase forbids";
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
  log_failure(walk, what, failure_text(walk, cause));
}

void tell_watcher(enum throw_event event, const struct exception *exception,
                  const struct walk *walk, uncoil_status status) {
  const bool is_described = event != THROW_BEGINS && event != THROW_FAILS;
  const struct watched_frame frame = {.ip = walk_ip(walk),
                                      .sp = walk_sp(walk),
                                      .function_start =
                                          is_described ? walk->site.function_start : 0,
                                      .lsda = is_described ? walk->site.lsda : 0,
                                      .status = status,
                                      .is_interrupted = walk->registers.interrupted != 0};
  hook_watch_throw(event, exception, &frame);
}

void tell_watcher_of_call(enum throw_event event, const struct exception *exception, uint64_t ip,
                          uint64_t sp, struct proofs *proofs) {
  struct watched_frame frame = {.ip = ip, .sp = sp};
  struct site site;
  if (proofs != NULL && site_recall(ip, proofs, &site) != NULL) {
    frame.function_start = site.function_start;
    frame.lsda = site.lsda;
  }
  hook_watch_throw(event, exception, &frame);
}

PUBLIC void _Unwind_DeleteException(struct _Unwind_Exception *exception) {
  const struct exception *header = (const void *)exception;
  if (header->cleanup != NULL)
    header->cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}
