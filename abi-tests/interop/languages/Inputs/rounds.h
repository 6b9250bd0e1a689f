// The first throw from a place takes the plain route, and only later ones the fast paths.
// So each scenario runs several times, and `same-rounds` requires the same output from all of them.
#ifndef TESTS_ROUNDS_H
#define TESTS_ROUNDS_H

#include <stdio.h>

static inline void in_rounds(void (*scenario)(void)) {
  static volatile int rounds = 5; // An unrolled loop would give each round a call site of its own.
  for (int round = 0; round < rounds; round++) {
    scenario();
    puts("-- end of round");
  }
}

#endif
