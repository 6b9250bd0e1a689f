/* Counts this process's throws in a recording. */
#pragma once

#include "unwind/throws/verdict.h"

/* Acts on UNCOIL_THROWS, and returns whether throws should be watched. Called once. */
bool recorder_start(void);
bool recorder_is_on(void);

/* Each of these does nothing if there is no recording, or if the throw has ended already. */
void recorder_begin(const struct exception *exception, const struct watched_frame *thrower);
void recorder_find_handler(const struct exception *exception, const struct watched_frame *frame);
void recorder_land(const struct exception *exception);
void recorder_fail(const struct exception *exception, struct throw_verdict verdict,
                   uncoil_status status);
