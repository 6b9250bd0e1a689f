/* Counts this process's throws in a recording. */
#pragma once

#include "unwind/throws/flights.h"

/* Acts on UNCOIL_THROWS, and returns whether throws should be watched. Called once. */
bool recorder_start(void);

/* For a copy of the process whose throws are not the program's. */
void recorder_stop(void);

/* Null if nothing is recorded. */
struct recording *recorder_recording(void);

void recorder_watch(enum throw_event event, const struct exception *exception,
                    const struct watched_frame *frame);

/* Counts a throw whose search will never end, from a function that the search has called. */
void recorder_abandon_search(struct flight *flight);
