#include <unistd.h>

#include "unwind/libc/libc.h"

/* By the name that a program may not define for itself. */
START_UP_CODE char **environment(void) {
  return __environ;
}
