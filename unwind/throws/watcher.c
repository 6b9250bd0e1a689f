/* Passes the events of a throw to whichever of the recorder, the kept traces and the log is on. */
#include "unwind/core/base/settings.h"
#include "unwind/libc/libc.h"
#include "unwind/throws/death.h"
#include "unwind/throws/watchers.h"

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
  if (event == THROW_BEGINS && UNLIKELY(!is_ready))
    start_watching();
  struct flight *flight =
      event == THROW_BEGINS ? flight_begin(exception, frame->ip) : flight_of(exception);
  if (flight != NULL && event == THROW_BEGINS)
    kept_traces_begin(flight);
  if (flight != NULL && event == THROW_FINDS_HANDLER)
    flight->target = exception->target;
  recorder_watch(event, flight, frame);
  if (flight != NULL && event == THROW_LANDS)
    flight->progress.has_landed = true;
  /* Only C++ shows when its handler is over. */
  if (flight != NULL &&
      (event == THROW_DELETED || (event == THROW_LANDS && flight->thrown.object == 0)))
    flight_end(flight);
  if (UNLIKELY(setting_is_on(SETTING_LOG)))
    log_if_forbidden(event, exception, frame);
}
