/* The stack of a throw, taken from within the hook. */
#pragma once

#include "unwind/core/abi/watch.h"
#include "unwind/include/uncoil/trace.h"

/* Our own frames, and those of a terminate handler, take some of the capacity meanwhile. */
enum { OWN_FRAMES = 24 };

/* Stores the addresses from the return address `thrower` outwards, and returns how many: at least 1. */
ALWAYS_INLINE uint32_t take_throw_stack(uint64_t thrower, uint64_t *frames, uint32_t capacity,
                                        bool *is_cut) {
  const uint32_t taken = (uint32_t)uncoil_backtrace((void **)frames, (int)capacity);
  uint32_t first = 0, count = 1;
  while (first < taken && frames[first] != thrower)
    first++;
  frames[0] = thrower;
  for (; first + count < taken; count++)
    ((volatile uint64_t *)frames)[count] = frames[first + count]; /* Not a sanitizer's memmove. */
  *is_cut = taken == capacity;
  return count;
}
