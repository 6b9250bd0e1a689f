#include "unwind/core/base/stats.h"

#include "unwind/core/base/message.h"

_Alignas(CACHE_LINE_BYTES) _Atomic uint64_t stats_counters[UNCOIL_COUNT_CACHE_MISSES + 1];

static uint64_t count(uncoil_counter counter) {
  return (size_t)counter < COUNT_OF(stats_counters) ? atomic_load(&stats_counters[counter]) : 0;
}

PUBLIC uint64_t uncoil_count(uncoil_counter counter) {
  return count(counter);
}

void stats_print(void) {
  message("%lu throws, %lu frames, %lu cache misses", count(UNCOIL_COUNT_THROWS),
          count(UNCOIL_COUNT_FRAMES), count(UNCOIL_COUNT_CACHE_MISSES));
}
