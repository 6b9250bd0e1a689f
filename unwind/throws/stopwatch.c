/* One throw in a thousand is preempted on a busy machine, and would outweigh the rest. So the wait for
   a CPU is left out. */
#include "unwind/libc/gnu_source.h"

#include "unwind/throws/flights.h"

#include <sys/resource.h>
#include <sys/syscall.h>

#include "unwind/core/base/system.h"

static NOINLINE void read_usage(struct stopwatch *watch, const struct recording *recording) {
  struct rusage usage = {0};
  const uint64_t start = cpu_tick();
  system_call(SYS_getrusage, RUSAGE_THREAD, address_of(&usage), 0, 0, 0);
  const uint64_t cpu_nanoseconds = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  watch->start_tick = cpu_tick();
  watch->recent = (struct thread_usage){thread_pointer(), watch->start_tick, cpu_nanoseconds,
                                        (uint64_t)usage.ru_nvcsw};
  if (watch->start_tick - start < recording->long_ticks)
    watch->own_ticks += watch->start_tick - start;
}

/* The age of the last reading bounds the error in a long lap. */
void stopwatch_start(struct stopwatch *watch, const struct recording *recording) {
  watch->start_tick = cpu_tick();
  if (watch->recent.thread != thread_pointer() ||
      watch->start_tick - watch->recent.tick > recording->long_ticks / 2)
    read_usage(watch, recording);
}

static COLD uint64_t long_lap(struct stopwatch *watch, const struct recording *recording,
                              uint64_t elapsed, bool counts_sleep) {
  const struct thread_usage before = watch->recent, *now = &watch->recent;
  const uint64_t lead = watch->start_tick - before.tick;
  read_usage(watch, recording);
  if (now->thread != before.thread || now->cpu_nanoseconds <= before.cpu_nanoseconds ||
      (counts_sleep && now->sleeps != before.sleeps))
    return elapsed;
  const double ran =
      (double)(now->cpu_nanoseconds - before.cpu_nanoseconds) / tick_nanoseconds(recording) -
      (double)lead;
  return ran < 1 ? 1 : ran < (double)elapsed ? (uint64_t)ran : elapsed;
}

uint64_t stopwatch_lap(struct stopwatch *watch, const struct recording *recording,
                       bool counts_sleep) {
  const uint64_t now = cpu_tick();
  const int64_t elapsed = (int64_t)(now - watch->start_tick);
  if (UNLIKELY(elapsed >= (int64_t)recording->long_ticks))
    return long_lap(watch, recording, (uint64_t)elapsed, counts_sleep);
  watch->start_tick = now;
  return elapsed > 0 ? (uint64_t)elapsed : 1; /* Two CPUs' counters may disagree a little. */
}
