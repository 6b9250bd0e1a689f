// A throw through cleanups, a rethrow, a frame with a large stack area, and libc.
#ifndef TESTS_WORKLOAD_H
#define TESTS_WORKLOAD_H

#include <stdlib.h>

inline volatile int cleanups;

struct Cleanup {
  ~Cleanup() {
    cleanups = cleanups + 1;
  }
};

__attribute__((noinline)) inline void descend(int depth) {
  Cleanup local;
  volatile char padding[3000];
  padding[0] = 0;
  if (depth == padding[0])
    throw 1;
  descend(depth - 1);
}

inline int compare_by_throwing(const void *, const void *) {
  try {
    descend(9);
  } catch (int) {
    throw;
  }
  return 0;
}

// Makes two throws of one exception, and runs ten cleanups.
__attribute__((noinline)) inline void throw_and_rethrow() {
  int pair[2] = {};
  try {
    qsort(pair, 2, sizeof(int), compare_by_throwing);
  } catch (int) {
  }
}

#endif
