/* Passes the events of a throw to whichever of the recorder, the kept traces and the log is on. */
#include "personality/predict/cxx_exception.h"
#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/modules/module.h"
#include "unwind/throws/kept_traces.h"
#include "unwind/throws/recorder.h"

static START_UP_DATA atomic_flag has_started = ATOMIC_FLAG_INIT;
static START_UP_DATA _Atomic bool is_ready;

/* SETTING_WATCH is on from the first, so that a throw in an earlier constructor comes here too. */
__attribute__((constructor)) static void start_watching(void) {
  if (!environment_is_ready() || atomic_flag_test_and_set(&has_started))
    return;
  settings &= ~(uint32_t)SETTING_WATCH;
  if ((environment_has_settings() && recorder_start()) || kept_traces_are_on())
    settings |= SETTING_WATCH;
  is_ready = true;
}

static COLD void log_termination(const struct exception *exception, enum throw_outcome outcome,
                                 uint64_t ip) {
  const uint64_t type = cxx_is_native(exception) ? cxx_thrown_type(exception) : 0;
  struct module module;
  const bool has_module = module_find(ip - 1, &module);
  message("throw failed at 0x%lx (%s+0x%lx): %s%s%s", ip,
          has_module ? module_path(&module) : "no module", ip - (has_module ? module.bias : 0),
          outcome == OUTCOME_NOEXCEPT
              ? "a noexcept function or a destructor must not throw, so std::terminate is called"
              : "the function's exception specification forbids it, so std::unexpected is called",
          type != 0 ? "; the mangled type is " : "",
          type != 0 ? (const char *)pointer_at(load_word(type + sizeof(uint64_t))) : "");
}

static void find_handler(const struct exception *exception, const struct watched_frame *frame) {
  recorder_find_handler(exception, frame);
  if (!setting_is_on(SETTING_LOG))
    return;
  const struct throw_verdict verdict = verdict_at_handler(exception, frame);
  if (verdict.outcome != OUTCOME_CAUGHT)
    log_termination(exception, verdict.outcome, verdict.ip);
}

static void fail(const struct exception *exception, struct throw_verdict verdict,
                 uncoil_status status) {
  recorder_fail(exception, verdict, status);
  /* The phases log the failures that they know of. */
  if (setting_is_on(SETTING_LOG) && verdict.outcome == OUTCOME_NOEXCEPT)
    log_termination(exception, verdict.outcome, verdict.ip);
}

static bool wants_verdicts(void) {
  return recorder_is_on() || setting_is_on(SETTING_LOG);
}

void hook_watch_throw(enum throw_event event, const struct exception *exception,
                      const struct watched_frame *frame) {
  switch (event) {
  case THROW_DELETED:
    break;
  case THROW_BEGINS:
    if (UNLIKELY(!is_ready))
      start_watching();
    kept_traces_begin(exception, frame);
    recorder_begin(exception, frame);
    break;
  case THROW_ASKS:
    if (wants_verdicts() && asking_terminates(exception, frame))
      fail(exception, (struct throw_verdict){OUTCOME_NOEXCEPT, frame->ip, 0}, UNCOIL_OK);
    break;
  case THROW_FINDS_HANDLER:
    find_handler(exception, frame);
    break;
  case THROW_LANDS:
    recorder_land(exception);
    kept_traces_land(exception);
    break;
  case THROW_FAILS:
    if (wants_verdicts())
      fail(exception, verdict_at_failure(exception, frame), frame->status);
    break;
  }
}
