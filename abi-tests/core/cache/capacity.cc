// With more call sites than the cache can hold, throws stay right while threads evict each other's
// sites, and a small set of them still becomes warm.
//
// RUN: %cc -c -DSTEPS=50000 %root/abi-tests/bench/workloads/sites.S -o %t.o
// RUN: %cxx -O1 -pthread %include %s %t.o %link -o %t
// RUN: %unwound %t | FileCheck %s

#include <pthread.h>
#include <uncoil.h>

#include <cstdio>
#include <cstdlib>

#include "../../bench/workloads/steps.h"

static void *throw_through_sites(size_t first, size_t count, size_t stride) {
  size_t number = first;
  for (size_t done = 0; done < count; done += kStepsInPath)
    throw_along_steps([&] { return number = (number + stride) % step_count; });
  return nullptr;
}

static uint64_t misses_in(size_t count) {
  const uint64_t before = uncoil_count(UNCOIL_COUNT_CACHE_MISSES);
  throw_through_sites(0, count, 1);
  return uncoil_count(UNCOIL_COUNT_CACHE_MISSES) - before;
}

void fail(const char *what) {
  std::fprintf(stderr, "wrong result: %s\n", what);
  std::abort();
}

int main() {
  misses_in(step_count);
  // CHECK: the second lap misses too: 1
  std::printf("the second lap misses too: %d\n", misses_in(step_count) > step_count / 2);

  size_t strides[] = {1, 7, 4099, step_count - 1};
  pthread_t threads[4];
  const auto take_laps = [](void *stride) {
    return throw_through_sites(0, 4 * step_count, *static_cast<size_t *>(stride));
  };
  for (int i = 0; i < 4; i++)
    pthread_create(&threads[i], nullptr, take_laps, &strides[i]);
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);

  // A few of 600 sites may compete for a slot of the index.
  constexpr size_t kFewSites = 600;
  for (int lap = 0; lap < 20; lap++)
    misses_in(kFewSites);
  // CHECK: a few sites are warm again: 1
  std::printf("a few sites are warm again: %d\n", misses_in(kFewSites) < kFewSites / 4);
}
