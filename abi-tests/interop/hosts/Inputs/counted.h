// Measures work in counts that do not depend on the machine's load.
#pragma once

#include <stdio.h>
#include <sys/resource.h>

#include "require.h"
#include "single-step.h"

static inline long page_faults(void) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

static long counted_instructions, counted_system_calls;

static inline void count_instruction(ucontext_t *context, enum step_event event) {
  (void)event;
  counted_system_calls += memcmp((void *)context->uc_mcontext.gregs[REG_RIP], "\x0f\x05", 2) == 0;
  REQUIRE(++counted_instructions < 1000000);
}
