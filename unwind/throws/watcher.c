/* Passes the events of a throw to whichever of the recorder, the kept traces and the log is on. */
#include "unwind/core/base/settings.h"
#include "unwind/libc/libc.h"
#include "unwind/throws/death.h"
#include "unwind/throws/forbidden_log.h"
#include "unwind/throws/kept_traces.h"
#include "unwind/throws/recorder.h"

static START_UP_DATA atomic_flag has_started = ATOMIC_FLAG_INIT;
static START_UP_DATA _Atomic bool is_ready;

/* SETTING_WATCH is on from the first, so that a throw in an earlier constructor comes here too. */
__attribute__((constructor)) static void start_watching(void) {
  if (environment() == NULL || atomic_flag_test_and_set(&has_started))
    return;
  settings &= ~(uint32_t)SETTING_WATCH;
  const bool records = environment_has_settings() && recorder_start();
  if (records || kept_traces_are_on())
    settings |= SETTING_WATCH;
  is_ready = true;
  if (records)
    death_watch_start();
}

void hook_watch_throw(enum throw_event event, const struct exception *exception,
                      const struct watched_frame *frame) {
  if (event == THROW_BEGINS) {
    if (UNLIKELY(!is_ready))
      start_watching();
    kept_traces_begin(exception, frame);
  }
  recorder_watch(event, exception, frame);
  if (event == THROW_LANDS)
    kept_traces_land(exception);
  if (UNLIKELY(setting_is_on(SETTING_LOG)))
    log_if_forbidden(event, exception, frame);
}
