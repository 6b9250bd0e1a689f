/* The stack of a throw, taken from within the hook. */
#pragma once

#include "unwind/core/abi/watch.h"
#include "unwind/include/uncoil/trace.h"

/* The unwinder's own frames take some of the capacity while the stack is taken. */
enum { OWN_FRAMES = 10 };

/* Stores the addresses from the thrower's frame outwards, and returns how many: at least 1. */
ALWAYS_INLINE uint32_t take_throw_stack(const struct watched_frame *thrower, uint64_t *frames,
                                        uint32_t capacity, bool *is_cut) {
  const uint32_t taken = (uint32_t)uncoil_backtrace((void **)frames, (int)capacity);
  uint32_t first = 0, count = 1;
  while (first < taken && frames[first] != thrower->ip)
    first++;
  frames[0] = thrower->ip;
  for (; first + count < taken; count++)
    ((volatile uint64_t *)frames)[count] = frames[first + count]; /* Not a sanitizer's memmove. */
  *is_cut = taken == capacity;
  return count;
}
