// An object whose destructor a test can see in its output.
#ifndef TESTS_NOISY_H
#define TESTS_NOISY_H

#include <stdio.h>

struct Noisy {
  const char *name;
  ~Noisy() {
    printf("~%s\n", name);
  }
};

#endif
