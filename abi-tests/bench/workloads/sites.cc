// Throws through the code of sites.S: a function with 5,000 call sites, and 100,000 functions.
#include <random>

#include "resident.h"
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

// More sites than the cache holds, but each has a fair chance of being there.
static double throw_along_random_paths() {
  const size_t functions = std::min<size_t>(step_count, 16384);
  std::minstd_rand random;
  return time_after(functions / 2,
                    [&] { throw_along_steps([&] { return random() % functions; }); });
}

// The first throw of all is left out: it has a workload of its own.
static double catch_at_new_sites() {
  catch_in_wide_function();
  return median_of(201, [] { return time_once(catch_in_wide_function); });
}

static double memory_for_all_steps() {
  const double before = anonymous_kib();
  for (size_t visited = 0; visited < step_count; visited += kStepsInPath)
    throw_along_next_path();
  return anonymous_kib() - before;
}

static const Workload workloads[] = {
    {"wide-cleanup", [] { return time_after(wide_sites, clean_up_in_wide_function); }},
    {"wide-catch", [] { return time_after(wide_sites, catch_in_wide_function); }},
    {"wide-catch-cold", catch_at_new_sites},
    {"many-sites", [] { return time_after(step_count / kStepsInPath, throw_along_next_path); }},
    {"random-sites", throw_along_random_paths},
    {"many-sites-memory", memory_for_all_steps},
};
