/* guess_caller for a frame of this thread. */
#pragma once

#include "unwind/core/walk/walk.h"
#include "unwind/trace/guess.h"

static inline uncoil_status local_guess(const struct walk *walk, struct caller *caller) {
  /* A guess makes many small reads, and these let them share their probes. */
  struct readable_range code = {0, 0};
  struct readable_range stack = {walk_sp(walk), walk->stack_limit};
  return guess_caller(&walk->registers, &(struct memory){checked_memory.read, &code},
                      &(struct memory){checked_memory.read, &stack}, caller);
}
