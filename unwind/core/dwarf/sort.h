/* The one sort. It is stable, calls nothing and needs little stack, so a signal handler may use it. */
#pragma once

#include "unwind/core/base/compiler.h"

enum { SORT_DIGITS = 256 };

static inline size_t sort_spare_bytes(size_t count, size_t item_bytes) {
  return SORT_DIGITS * sizeof(uint64_t) + count * item_bytes;
}

/* An item is a whole number of 64-bit words, of which the first is its address. `spare` is aligned
   like one, and has sort_spare_bytes. */
void sort_by_address(void *items, size_t count, size_t item_bytes, void *spare);
