/* Names generated code for perf, in /tmp/perf-PID.map, if UNCOIL_PERF is on. */
#pragma once

#include "unwind/core/base/compiler.h"

/* Appends one line. Needs no lock. A failure gets one message, and is no error. */
void perf_map_add(uint64_t start, uint64_t size, const char *name);
