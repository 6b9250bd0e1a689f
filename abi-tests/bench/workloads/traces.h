// Taking a backtrace, for the workloads that do so.
#pragma once

// Fills an array with the stack's return addresses, and sets frames_seen.
extern void (*take_trace)();
extern int frames_seen;

// The least figure that `measure` gives, with take_trace set to each way that this unwinder has.
double by_fastest_way(double (*measure)());
// For what can be measured only once: by the unwinder's own call for arrays, if it has one.
double by_first_way(double (*measure)());

// How many frames the stack of trace-array has.
int frames_in_fixed_stack();
