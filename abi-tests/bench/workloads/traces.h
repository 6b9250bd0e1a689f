// Taking a backtrace, for the workloads that do so.
#pragma once

extern int frames_seen;

// Each unwinder's own fastest way to fill an array. Sets frames_seen.
void trace_into_array();
