/* Checked reads of this process's memory. A probe costs more than a whole warm throw, so each
   thread remembers the ranges that it has probed, those of its fibers included. */
#pragma once

#include <stdatomic.h>

#include "unwind/core/base/memory.h"

/* Readable pages. Empty if nothing is known. */
struct stack_range {
  uint64_t low, high;
};

/* A range is packed into one word, its first page's number above its count of pages, so that a
   signal handler sees it whole. Every word, at every moment, is a range that was seen readable. */
enum { RANGE_COUNT_BITS = 20 };
struct known_ranges {
  _Atomic uint64_t recent;
  _Atomic uint64_t
      probed[13]; /* All our TLS fits the 144 bytes that glibc allows a late library. */
  _Atomic uint32_t next_victim;
};

extern HIDDEN _Thread_local struct known_ranges known_ranges INITIAL_EXEC;

ALWAYS_INLINE struct stack_range range_unpack(uint64_t word) {
  const uint64_t low = (word >> RANGE_COUNT_BITS) * PAGE_BYTES;
  return (struct stack_range){low, low + (word & ((1 << RANGE_COUNT_BITS) - 1)) * PAGE_BYTES};
}

ALWAYS_INLINE bool range_holds(struct stack_range range, uint64_t address) {
  return address - range.low < range.high - range.low;
}

/* The known range that holds `address`, with no probe. */
struct stack_range stack_known_range(uint64_t address);

struct stack_range stack_enter_range(uint64_t in_use);

/* The range around a stack address that this thread has just written. */
ALWAYS_INLINE struct stack_range stack_current_range(uint64_t in_use) {
  const struct stack_range recent =
      range_unpack(atomic_load_explicit(&known_ranges.recent, memory_order_relaxed));
  return LIKELY(range_holds(recent, in_use)) ? recent : stack_enter_range(in_use);
}

/* Whether [low, high) is readable, probing what is not known. */
bool stack_is_readable(uint64_t low, uint64_t high);

extern HIDDEN const struct memory checked_memory;
