/* How the registry's lock tells threads and forked processes apart. */
#include <pthread.h>
#include <sys/syscall.h>

#include "unwind/core/base/system.h"
#include "unwind/libc/libc.h"

uint32_t libc_thread_clock(void) {
  clockid_t clock;
  pthread_getcpuclockid(pthread_self(), &clock);
  return (uint32_t)clock;
}

/* musl does not count forks, so handlers do, since a sandbox might kill for getpid. Only that will
   serve while the number is in doubt: before they are set, and during a fork, when other handlers may
   run in the child ahead of ours. */
static START_UP_DATA _Atomic uint32_t doubts = 1, process_number;

static void begin_fork(void) {
  doubts++;
}

static void end_fork_in_parent(void) {
  doubts--;
}

/* No live thread of the parent has this clock. */
static void end_fork_in_child(void) {
  process_number = libc_thread_clock();
  doubts = 0;
}

__attribute__((constructor)) static void watch_forks(void) {
  if (pthread_atfork(begin_fork, end_fork_in_parent, end_fork_in_child) == 0)
    doubts--;
}

uint32_t libc_process_number(void) {
  return doubts != 0 ? (uint32_t)system_call(SYS_getpid, 0, 0, 0, 0, 0) : process_number;
}
