/* How the programs that the tests look at come to rest. */
#pragma once

#include <unistd.h>

/* A frame that the compiler may not fold away, and what keeps a call from becoming a jump. */
#if __has_attribute(noipa)
#define FRAME __attribute__((noipa))
#else
#define FRAME __attribute__((noinline))
#endif
#define NO_TAIL_CALL __asm__ volatile("")

static FRAME __attribute__((unused)) void park(void) {
  if (write(STDOUT_FILENO, "ready\n", 6) != 6)
    _exit(1);
  /* A stop must not even be noticed. */
  pause();
  _exit(2);
}
