#include "unwind/core/abi/phase.h"

#include "unwind/core/base/message.h"
#include "unwind/core/walk/log.h"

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
  log_failure(walk, what, failure_text(walk, cause));
}

void tell_watcher(enum throw_event event, const struct exception *exception,
                  const struct walk *walk, uncoil_status status) {
  const bool is_described = event != THROW_FAILS;
  const struct watched_frame frame = {.ip = walk_pc(walk),
                                      .sp = walk_sp(walk),
                                      .function_start =
                                          is_described ? walk->site.function_start : 0,
                                      .lsda = is_described ? walk->site.lsda : 0,
                                      .depth = walk->depth,
                                      .status = status,
                                      .is_interrupted = walk->registers.interrupted != 0};
  hook_watch_throw(event, exception, &frame);
}

void tell_watcher_of_call(enum throw_event event, const struct exception *exception, uint64_t pc,
                          uint64_t sp, uint64_t depth) {
  hook_watch_throw(event, exception, &(struct watched_frame){.ip = pc, .sp = sp, .depth = depth});
}

PUBLIC void _Unwind_DeleteException(struct _Unwind_Exception *exception) {
  const struct exception *header = (const void *)exception;
  watch_call(THROW_DELETED, header, 0, 0, 0);
  if (header->cleanup != NULL)
    header->cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}
