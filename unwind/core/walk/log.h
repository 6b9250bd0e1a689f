/* What UNCOIL_LOG=1 prints. */
#pragma once

#include "unwind/core/walk/walk.h"

/* A frame that has just been described, with that result. */
COLD void log_frame(const struct walk *walk, uncoil_status status);

/* `what`, which ends in "at ", the frame, and `cause`. Prints whether or not the log is on. */
COLD void log_failure(const struct walk *walk, const char *what, const char *cause);
