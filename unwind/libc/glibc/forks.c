/* How the registry's lock tells threads and forked processes apart. */
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "unwind/libc/libc.h"

/* Before glibc 2.34 they are in libpthread, which a program without threads should not be made to
   load. Weak references also let one build load on any glibc. */
#pragma weak pthread_getcpuclockid
#pragma weak pthread_once

uint32_t libc_thread_clock(void) {
  clockid_t clock;
  return pthread_getcpuclockid != NULL && pthread_getcpuclockid(pthread_self(), &clock) == 0
             ? (uint32_t)clock
             : CLOCK_PROCESS_CPUTIME_ID;
}

/* While glibc runs a pthread_once routine, the control holds ONCE_RUNNING and, above its two bits
   of state, the number of forks that led to this process. A sandbox might kill for getpid. */
enum { ONCE_RUNNING = 1, ONCE_DONE = 2, ONCE_STATE_BITS = 2 };
static pthread_once_t control;
static _Atomic uint32_t fork_count;

static void read_control(void) {
  const uint32_t word = (uint32_t)__atomic_load_n(&control, __ATOMIC_RELAXED);
  if ((word & ONCE_RUNNING) != 0)
    atomic_store(&fork_count, word >> ONCE_STATE_BITS);
}

uint32_t libc_process_number(void) {
  __atomic_compare_exchange_n(&control, &(pthread_once_t){ONCE_DONE}, PTHREAD_ONCE_INIT, false,
                              __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (pthread_once != NULL)
    pthread_once(&control, read_control);
  return atomic_load(&fork_count);
}
