// UNCOIL_STATS and uncoil_count: exact throws, and no miss once the sites are cached.
//
// RUN: %cxx -O2 %include %s -o %t %link
// RUN: env UNCOIL_STATS=1 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,CACHED
// RUN: env UNCOIL_STATS=1 LD_PRELOAD=%dropin %t 2>&1 | FileCheck %s --check-prefixes=CHECK,CACHED
// RUN: env UNCOIL_STATS=1 UNCOIL_CACHE=off %t 2>&1 | FileCheck %s --check-prefixes=CHECK,UNCACHED
// CHECK:         start: 0 throws, 0 frames, 0 cache misses
// CHECK-NEXT:    cold: 2 throws, {{[1-9][0-9]+}} frames, [[#COLD:]] cache misses
// CACHED-NEXT:   warm: 20 throws, [[#FRAMES:]] frames, [[#MISSES:==COLD]] cache misses
// UNCACHED-NEXT: warm: 20 throws, [[#FRAMES:]] frames, [[#MISSES:]] cache misses
// CACHED-NEXT:   warm throws missed: no
// UNCACHED-NEXT: warm throws missed: yes
// CHECK-NEXT:    unknown counter: 0
// CHECK-NEXT:    uncoil: 20 throws, [[#FRAMES]] frames, [[#MISSES]] cache misses
// CHECK-NOT:     uncoil
//
// RUN: %t 2>&1 | FileCheck %s --check-prefix=OFF --implicit-check-not=uncoil
// RUN: env UNCOIL_STATS=0 %t 2>&1 | FileCheck %s --check-prefix=OFF --implicit-check-not=uncoil
// OFF: warm: 0 throws, 0 frames, 0 cache misses

#include <inttypes.h>
#include <stdio.h>
#include <uncoil.h>

#include "Inputs/workload.h"

__attribute__((noinline)) static uint64_t report(const char *title, int rounds) {
  for (volatile int round = 0; round < rounds; round = round + 1)
    throw_and_rethrow();
  const uint64_t misses = uncoil_count(UNCOIL_COUNT_CACHE_MISSES);
  printf("%s: %" PRIu64 " throws, %" PRIu64 " frames, %" PRIu64 " cache misses\n", title,
         uncoil_count(UNCOIL_COUNT_THROWS), uncoil_count(UNCOIL_COUNT_FRAMES), misses);
  return misses;
}

int main() {
  report("start", 0);
  const uint64_t cold = report("cold", 1);
  printf("warm throws missed: %s\n", report("warm", 9) > cold ? "yes" : "no");
  printf("unknown counter: %" PRIu64 "\n", uncoil_count(static_cast<uncoil_counter>(3)));
  fflush(stdout);
}
