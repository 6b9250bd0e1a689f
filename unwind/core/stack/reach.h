/* The one owner of the question "may this walk read that stack?".

   A backtrace runs in profilers and crash handlers, where a fault would kill a healthy process. So it
   reads only what is known to be readable, and asks the kernel about the rest. A throw reads only live
   frames, and if they are corrupt the process dies either way. So it trusts them as libgcc does, and
   asks only about junk, or when it is led off the thread's own stack. */
#pragma once

#include "unwind/arch/cpu.h"
#include "unwind/core/base/memory.h"

struct stack_reach {
  uint64_t low, high; /* What may be read. */
  /* Where the walk began on the stack that it is on, or 0 once it has leapt to another. */
  uint64_t start;
  uint64_t probed; /* How far up from `start` probes have shown that stack to go, or 0. */
  bool is_throw;
};

/* The kernel puts no mapping this near to the main stack's top, unless it is told the address. */
enum { MAIN_STACK_BYTES = 8 << 20 };
/* 0 until the first walk has found it. */
extern HIDDEN _Atomic uint64_t main_stack_top;
void find_main_stack(void);

/* How far a throw trusts the stack above `sp`. */
ALWAYS_INLINE uint64_t plausible_limit(uint64_t sp) {
  const uint64_t room = LOAD_RELAXED(main_stack_top) - sp;
  return sp + (room < MAIN_STACK_BYTES ? room : MAIN_STACK_BYTES);
}

/* How far up from a readable address of a stack all is readable: at least to the page's end. */
uint64_t readable_limit(uint64_t address);

/* `sp` is the stack pointer of a frame that is running or has just called us. */
ALWAYS_INLINE void reach_begin(struct stack_reach *reach, uint64_t sp, bool is_throw) {
  const uint64_t top = LOAD_RELAXED(main_stack_top);
  reach->high = is_throw                              ? plausible_limit(sp)
                : LIKELY(top - sp < MAIN_STACK_BYTES) ? top
                                                      : readable_limit(sp - 1);
  reach->low = sp - RED_ZONE_BYTES - SHAPE_OVERHANG_BYTES; /* Our own frames are there. */
  reach->start = sp - 1;
  reach->probed = 0;
  reach->is_throw = is_throw;
}

/* For a backtrace that begins at some other frame, which may or may not be on this stack. */
void reach_begin_here(struct stack_reach *reach);

ALWAYS_INLINE bool reach_holds(const struct stack_reach *reach, uint64_t low, uint64_t high) {
  return low >= reach->low && high <= reach->high && low <= high;
}

/* The highest CFA that a shape may step to from `sp` with no further check, or 0. */
ALWAYS_INLINE uint64_t reach_limit(const struct stack_reach *reach, uint64_t sp) {
  return reach_holds(reach, sp - SHAPE_OVERHANG_BYTES, sp) ? reach->high : 0;
}

/* Whether [low, high) may be read; if so, the reach then holds it. `base` is the stack pointer if the
   range is at a fixed distance from that, and so on the same stack. Otherwise it is 0. */
bool reach_extend(struct stack_reach *reach, uint64_t base, uint64_t low, uint64_t high);

/* A signal's context says that the thread was running at `sp`. */
void reach_follow_signal(struct stack_reach *reach, uint64_t sp);

void reach_remember(const struct stack_reach *reach);

/* For a backtrace that was not led astray. Later ones that begin on the same page need no probe. */
ALWAYS_INLINE void reach_ended_well(const struct stack_reach *reach) {
  if (UNLIKELY(reach->probed != 0))
    reach_remember(reach);
}

/* This process's memory, read by extending `reach`. */
bool reach_read(void *reach, uint64_t address, void *out, size_t size);

/* The same by a copy of it, which lasts to the end of the block. Rules may read anywhere. */
#define MEMORY_NEAR(reach) (&(const struct memory){reach_read, (struct stack_reach[]){reach}})
