#pragma once

#include <errno.h>

/* For the functions that a signal handler may call, and that may open files. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

static inline void restore_errno(const int *saved) {
  errno = *saved;
}
