// Put at the top of each file that plant_faults.py edits. PLANTED_FAULT names the one that aborts.
#ifndef TESTS_PLANTED_FAULT_H
#define TESTS_PLANTED_FAULT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAULT(name) abort_if_chosen(#name)

__attribute__((noinline, unused)) static void abort_if_chosen(const char *name) {
  const char *chosen = getenv("PLANTED_FAULT");
  if (chosen != NULL && strcmp(chosen, name) == 0) {
    fprintf(stderr, "planted fault: %s\n", name);
    abort();
  }
}

#endif
