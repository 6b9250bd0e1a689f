/* Which memory a walk of this process may read. A probe costs as much as a warm throw, so none is
   made on a thread's own stack, which is readable from where the thread is running to its top.
   A fiber's stack is remembered once a walk has ended well on it, for walks that begin on the same
   page. Nothing is remembered of any other page that a walk was led to. */
#pragma once

#include <stdatomic.h>

#include "unwind/core/base/memory.h"

/* Each is 0 until it is found. */
struct stack_tops {
  _Atomic uint64_t main_top;
  _Atomic uint64_t base_offset; /* In glibc's thread descriptor: where the thread's stack begins. */
  _Atomic uint64_t baseless;    /* A descriptor that was searched in vain: the main thread's. */
};

extern HIDDEN struct stack_tops stack_tops;

/* The kernel puts no mapping this near to the main stack's top, unless it is told the address. */
enum { MAIN_STACK_BYTES = 8 << 20 };

/* The top of this thread's own stack, if that is known to hold the readable `address`; or 0. */
ALWAYS_INLINE uint64_t stack_known_top(uint64_t address) {
  const uint64_t main_top = LOAD_RELAXED(stack_tops.main_top);
  if (main_top - address < MAIN_STACK_BYTES)
    return main_top;
  const uint64_t offset = LOAD_RELAXED(stack_tops.base_offset);
  if (offset == 0)
    return 0;
  /* The descriptor is at the top of the stack. In the main thread's, the base is 0. */
  const uint64_t top = thread_pointer();
  return address < top && load_word(top + offset) - 1 < address ? top : 0;
}

uint64_t stack_find_limit(uint64_t address);

/* How far up from a readable address of a stack all is readable: at least to the page's end. */
ALWAYS_INLINE uint64_t stack_limit_at(uint64_t address) {
  const uint64_t top = stack_known_top(address);
  return LIKELY(top != 0) ? top : stack_find_limit(address);
}

/* A walk from `address` ended well, with no change of stack below `limit`. */
void stack_remember_fiber(uint64_t address, uint64_t limit);

/* stack_limit_at(address) if that is on the stack that we are running on, above us; or 0. */
uint64_t stack_running_limit(uint64_t address);

/* 0 if [low, high) is not readable; otherwise how far it goes on being so. May probe. */
uint64_t stack_check(uint64_t low, uint64_t high);

/* This process's memory. A copy whose `data` is a struct readable_range keeps its last probe there. */
extern HIDDEN const struct memory checked_memory;

struct readable_range {
  uint64_t low, high;
};
