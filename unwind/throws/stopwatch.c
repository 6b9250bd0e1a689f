#include "unwind/throws/stopwatch.h"

#include <sys/resource.h>
#include <sys/syscall.h>

#include "unwind/core/base/system.h"

/* About 50 and 200 microseconds. The first bounds the error in a throw longer than the second. */
enum { FRESH_TICKS = 1 << 17, LONG_TICKS = 1 << 19 };

static NOINLINE struct thread_usage read_usage(void) {
  struct rusage usage = {0};
  system_call(SYS_getrusage, RUSAGE_THREAD, address_of(&usage), 0, 0, 0);
  const uint64_t cpu_nanoseconds = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  return (struct thread_usage){thread_pointer(), current_tick(), cpu_nanoseconds,
                               (uint64_t)usage.ru_nvcsw};
}

void stopwatch_start(struct stopwatch *watch) {
  watch->start_tick = current_tick();
  if (watch->recent.thread != thread_pointer() ||
      watch->start_tick - watch->recent.tick > FRESH_TICKS) {
    watch->recent = read_usage();
    watch->start_tick = watch->recent.tick;
  }
}

uint64_t stopwatch_ticks(const struct stopwatch *watch, const struct recording *recording) {
  const int64_t elapsed = (int64_t)(current_tick() - watch->start_tick);
  if (LIKELY(elapsed < LONG_TICKS))
    return elapsed > 0 ? (uint64_t)elapsed : 1; /* Two CPUs' counters may disagree a little. */
  const struct thread_usage before = watch->recent, now = read_usage();
  if (now.thread != before.thread || now.sleeps != before.sleeps ||
      now.cpu_nanoseconds <= before.cpu_nanoseconds)
    return (uint64_t)elapsed;
  const double ran =
      (double)(now.cpu_nanoseconds - before.cpu_nanoseconds) / tick_nanoseconds(recording) -
      (double)(watch->start_tick - before.tick);
  return ran < 1 ? 1 : ran < (double)elapsed ? (uint64_t)ran : (uint64_t)elapsed;
}
