#include "unwind/throws/death.h"

#include "unwind/libc/libc.h"
#include "unwind/throws/watchers.h"

#pragma weak uncoil_private_watch_deaths

static bool has_exception(void) {
  return flight_before(UINT64_MAX, true) != NULL;
}

static uint32_t describe(struct recorded_death *death, const void *context) {
  struct recording *recording = attached_recording;
  const uint32_t count =
      death->signal != 0
          ? (uint32_t)uncoil_backtrace_from(context, (void **)death->frames, DEATH_FRAMES)
          : take_throw_stack(address_of(context), death->frames, DEATH_FRAMES, &(bool){false});
  record_frames(recording, death->frames, count);
  for (struct flight *flight = flight_before(UINT64_MAX, true);
       flight != NULL && death->exception_count < DEATH_EXCEPTIONS;
       flight = flight_before(flight->tick, true)) {
    if (flight->is_searching)
      recorder_abandon_search(flight);
    struct dying_exception *exception = &death->exceptions[death->exception_count++];
    exception->last = flight->progress;
    exception->earlier = flight->earlier;
    exception->origin = flight_origin(flight);
    exception->object = flight->thrown.object;
    exception->type = flight->thrown.type;
    if ((exception->asked_frame = flight->asked_ip) != 0)
      record_frames(recording, &exception->asked_frame, 1);
  }
  return count;
}

void death_watch_start(void) {
  static const struct death_services services = {&attached_recording, has_exception, describe,
                                                 recording_add};
  if (uncoil_private_watch_deaths != NULL && attached_recording != NULL &&
      attached_recording->program != 0 && was_loaded_with_program(address_of(&services)))
    uncoil_private_watch_deaths(&services);
}
