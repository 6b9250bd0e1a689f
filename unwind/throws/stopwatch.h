/* Times a throw. One in a thousand is preempted on a busy machine, and would outweigh the rest, so
   the wait for a CPU is left out. A wait of the throw's own, in a destructor, counts. */
#pragma once

#include "unwind/throws/recording.h"

/* Zeroed at first, and then reused: it spares most throws a system call. */
struct stopwatch {
  uint64_t start_tick;
  struct thread_usage {
    uint64_t thread, tick, cpu_nanoseconds, sleeps;
  } recent;
};

void stopwatch_start(struct stopwatch *watch);
uint64_t stopwatch_ticks(const struct stopwatch *watch, const struct recording *recording);
