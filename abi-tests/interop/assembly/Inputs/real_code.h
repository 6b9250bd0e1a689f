#ifndef TESTS_REAL_CODE_H
#define TESTS_REAL_CODE_H

#include <stdbool.h>

struct real_workload {
  const char *name;
  void (*run)(bool in_full);
};

/* Ends with a null name. */
extern const struct real_workload real_workloads[];

#endif
