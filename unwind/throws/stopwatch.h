/* Times the parts of a throw. One in a thousand is preempted on a busy machine, and would outweigh
   the rest, so the wait for a CPU is left out. */
#pragma once

#include "unwind/throws/recording.h"

/* Zeroed at first, and then reused: it spares most throws a system call. */
struct stopwatch {
  uint64_t start_tick;
  uint64_t own_ticks; /* Spent in those calls, for the caller to take and zero. */
  struct thread_usage {
    uint64_t thread, tick, cpu_nanoseconds, sleeps;
  } recent;
};

void stopwatch_start(struct stopwatch *watch, const struct recording *recording);

/* Returns the ticks since the start or the last lap. A wait of the thread's own, as in a destructor,
   counts only if `counts_sleep`. */
uint64_t stopwatch_lap(struct stopwatch *watch, const struct recording *recording,
                       bool counts_sleep);
