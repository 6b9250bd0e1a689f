#include "unwind/tools/cli/throws/unwinder_speed.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "unwind/throws/recording.h"

enum { BATCHES = 15, WALKS = 20, DEPTH = 24 };

typedef int trace_function(int (*visit)(void *context, void *data), void *data);

static int count_frame(void *context, void *count) {
  (void)context;
  ++*(uint64_t *)count;
  return 0;
}

static NOINLINE double time_walks(trace_function *trace, int depth) { // NOLINT(misc-no-recursion)
  if (depth != 0) {
    const volatile double time = time_walks(trace, depth - 1); /* So that it is not a jump. */
    return time;
  }
  uint64_t frames = 0;
  const uint64_t start = clock_nanoseconds(CLOCK_MONOTONIC);
  for (int i = 0; i < WALKS; i++)
    trace(count_frame, &frames);
  return frames == 0 ? 0 : (double)(clock_nanoseconds(CLOCK_MONOTONIC) - start) / (double)frames;
}

static int compare_times(const void *one, const void *other) {
  const double left = *(const double *)one, right = *(const double *)other;
  return (left > right) - (left < right);
}

/* The median leaves out the batches that were preempted. */
double time_one_frame(const char *library) {
  void *handle = dlopen(library, RTLD_NOW);
  trace_function *trace =
      handle != NULL ? (trace_function *)dlsym(handle, "_Unwind_Backtrace") : NULL;
  if (trace == NULL || dlsym(handle, "uncoil_backtrace") != NULL)
    return 0;
  double times[BATCHES];
  for (int i = 0; i < BATCHES; i++)
    times[i] = time_walks(trace, DEPTH);
  qsort(times, BATCHES, sizeof *times, compare_times);
  return times[BATCHES / 2];
}
