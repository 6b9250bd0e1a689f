/* The counters behind UNCOIL_STATS=1. When it is off, counting is one test of a read-only word. */
#pragma once

#include "unwind/core/base/settings.h"
#include "unwind/include/uncoil.h"

/* Relaxed sums, by uncoil_counter. */
extern HIDDEN _Atomic uint64_t stats_counters[UNCOIL_COUNT_CACHE_MISSES + 1];

ALWAYS_INLINE void stats_add(uncoil_counter counter, uint64_t amount) {
  if (UNLIKELY(setting_is_on(SETTING_STATS)))
    atomic_fetch_add_explicit(&stats_counters[counter], amount, memory_order_relaxed);
}

void stats_print(void);
