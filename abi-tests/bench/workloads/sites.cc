// Throws through the code of sites.S: a function with 5,000 call sites, and 100,000 functions.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "steps.h"

extern "C" {
int wide_cleanup(size_t site, Leaf leaf);
int wide_catch(size_t site, Leaf leaf);
extern const size_t wide_sites;
}

// Visits every number below `count` once before any comes again, in long jumps.
static size_t next_of(size_t count) {
  constexpr size_t kPrime = 61813;
  static size_t at;
  return at = (at + kPrime) % count;
}

static void clean_up_in_wide_function() {
  expect_throw(1, [] { wide_cleanup(next_of(wide_sites), throw_int); });
}

static void catch_in_wide_function() {
  require(wide_catch(next_of(wide_sites), throw_int) == 42, "caught value");
}

static void throw_along_next_path() {
  throw_along_steps([] { return next_of(step_count); });
}

// One lap comes first, so that the figure is of neither page faults nor an empty cache. An unwinder
// that needs a second for it is too slow for either to matter.
template <void (*Op)()> static double time_after_lap(size_t lap, long batch) {
  const double end = now_ns(CLOCK_THREAD_CPUTIME_ID) + 1e9;
  for (size_t i = 0; i < lap && !options.operations && now_ns(CLOCK_THREAD_CPUTIME_ID) < end; i++)
    Op();
  return time_op(Op, batch);
}

// Resident memory that is not backed by a file. smaps counts pages; statm is only an estimate.
static double anonymous_kib() {
  FILE *file = std::fopen("/proc/self/smaps_rollup", "r");
  require(file != nullptr, "/proc/self/smaps_rollup");
  char line[256];
  double kib = -1;
  while (std::fgets(line, sizeof line, file))
    if (std::strncmp(line, "Anonymous:", 10) == 0)
      kib = std::strtod(line + 10, nullptr);
  std::fclose(file);
  require(kib >= 0, "the line on anonymous memory");
  return kib;
}

static double memory_for_all_steps() {
  const double before = anonymous_kib();
  for (size_t visited = 0; visited < step_count; visited += kStepsInPath)
    throw_along_next_path();
  return anonymous_kib() - before;
}

static const Workload workloads[] = {
    {"wide-cleanup", [] { return time_after_lap<clean_up_in_wide_function>(wide_sites, 200); }},
    {"wide-catch", [] { return time_after_lap<catch_in_wide_function>(wide_sites, 200); }},
    {"many-sites",
     [] { return time_after_lap<throw_along_next_path>(step_count / kStepsInPath, 1000); }},
    {"many-sites-memory", memory_for_all_steps},
};
