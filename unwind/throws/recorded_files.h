/* Turns addresses into a recording's frames, which mean the same in every process and after a
   library is unloaded. */
#pragma once

#include "unwind/throws/recording.h"

/* Converts addresses in place. They are of frames that are still on this thread's stack. */
void record_frames(struct recording *recording, uint64_t *frames, uint32_t count);
