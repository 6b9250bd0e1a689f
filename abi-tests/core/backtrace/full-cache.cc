// With more call sites than the cache of array backtraces can hold, they stay exact while threads
// overwrite each other's steps, and a few sites still become warm.
//
// REQUIRES: x86_64
// RUN: %cxx -O1 -pthread %include %s %link -o %t && %unwound --walks %t

#include <thread>
#include <uncoil.h>
#include <vector>

#include "require.h"

constexpr size_t kSites = 40000, kSiteBytes = 32, kReturnOffset = 9, kDepth = 6;

// Each calls its first argument, from a frame whose size differs from its neighbours'.
extern "C" char sites[];
asm(R"(
  .pushsection .text
  .balign 32
sites:
  .set number, 0
  .rept 40000
  .set bytes, 136 + 16 * (number % 13)
  .cfi_startproc
  sub $bytes, %rsp
  .cfi_def_cfa_offset bytes + 8
  call *%rdi
  add $bytes, %rsp
  ret
  .cfi_endproc
  .balign 32
  .set number, number + 1
  .endr
  .popsection
)");

static thread_local size_t path[kDepth], depth;

[[gnu::noinline]] static void descend() {
  if (depth < kDepth) {
    reinterpret_cast<void (*)(void (*)())> (&sites[path[depth++] * kSiteBytes])(descend);
  } else {
    void *addresses[2 * kDepth + 2];
    REQUIRE(uncoil_backtrace(addresses, 2 * kDepth + 2) == 2 * kDepth + 2);
    for (size_t i = 0; i < kDepth; i++)
      REQUIRE(addresses[2 * (kDepth - i) - 1] == &sites[path[i] * kSiteBytes + kReturnOffset]);
  }
  asm volatile("");
}

static void trace_through(size_t count, size_t stride, size_t sites_used) {
  for (size_t done = 0, site = 0; done < count; done++) {
    for (size_t &step : path)
      step = site = (site + stride) % sites_used;
    depth = 0;
    descend();
  }
}

static uint64_t misses_among(size_t sites_used) {
  const uint64_t before = uncoil_count(UNCOIL_COUNT_CACHE_MISSES);
  trace_through(sites_used / kDepth, 1, sites_used);
  return uncoil_count(UNCOIL_COUNT_CACHE_MISSES) - before;
}

int main() {
  std::vector<std::thread> threads;
  for (const size_t stride : {1, 7, 4099, 39999})
    threads.emplace_back(trace_through, 100000, stride, kSites);
  for (std::thread &thread : threads)
    thread.join();
  REQUIRE(misses_among(kSites) > kSites / 2);
  for (int lap = 0; lap < 5; lap++)
    misses_among(600);
  REQUIRE(misses_among(600) < 60);
}
