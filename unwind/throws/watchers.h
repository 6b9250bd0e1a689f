/* Those who may watch throws. watcher.c passes them the events. */
#pragma once

#include "unwind/throws/flights.h"

/* ---- recorder.c counts this process's throws in a recording. */

/* Acts on UNCOIL_THROWS, and returns whether throws should be watched. Called once. */
bool recorder_start(void);

/* Set once the flights are ready. A copy of the process whose throws are not the program's clears it. */
extern HIDDEN struct recording *_Atomic attached_recording;

/* `flight` is null if there is none. */
void recorder_watch(enum throw_event event, struct flight *flight,
                    const struct watched_frame *frame);

/* Counts a throw whose search will never end, from a function that the search has called. */
void recorder_abandon_search(struct flight *flight);

/* From recorded_files.c: turns addresses that are on this thread's stack into a recording's frames,
   which mean the same in every process and after a library is unloaded. */
void record_frames(struct recording *recording, uint64_t *frames, uint32_t count);

/* ---- kept_traces.c keeps the stacks that uncoil_throw_trace gives, once it has been asked to. */

bool kept_traces_are_on(void);
void kept_traces_begin(const struct flight *flight);

/* ---- forbidden_log.c writes UNCOIL_LOG's line for a throw that a function's table forbids. */

void log_if_forbidden(enum throw_event event, const struct exception *exception,
                      const struct watched_frame *frame);
