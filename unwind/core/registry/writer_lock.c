#include "unwind/core/registry/writer_lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>

#include "unwind/core/base/system.h"

#if !__GLIBC_PREREQ(2, 34)
/* They are in libpthread, which a program without threads should not be made to load. */
#pragma weak pthread_getcpuclockid
#pragma weak pthread_once
#define HAS_THREADS (pthread_getcpuclockid != NULL && pthread_once != NULL)
#else
#define HAS_THREADS true
#endif

/* ThreadSanitizer sees the copies that writers make with libc, so it must see the lock too. */
__attribute__((weak, visibility("default"))) void __tsan_acquire(void *lock);
__attribute__((weak, visibility("default"))) void __tsan_release(void *lock);

enum { HAS_WAITERS = 1 };

/* 0, or the id of the holder's CPU clock, perhaps with HAS_WAITERS. That id is even, libc knows it
   without a system call, and the kernel accepts it only within the holder's process. */
static _Atomic uint32_t lock_word;

/* The fork_count at which a thread of this process last held the lock after a wait. While that is
   the present count, no holder can have been left behind. */
static _Atomic uint32_t settled_fork_count;

uint32_t registry_era;

static uint32_t own_clock(void) {
  clockid_t clock;
  return HAS_THREADS && pthread_getcpuclockid(pthread_self(), &clock) == 0
             ? (uint32_t)clock
             : CLOCK_PROCESS_CPUTIME_ID;
}

/* While glibc runs a pthread_once routine, the control holds ONCE_RUNNING and, above its two bits
   of state, the number of forks that led to this process. */
enum { ONCE_RUNNING = 1, ONCE_DONE = 2, ONCE_STATE_BITS = 2 };
static pthread_once_t fork_probe;
static _Atomic uint32_t probed_fork_count;

static void read_fork_probe(void) {
  const uint32_t control = (uint32_t)__atomic_load_n(&fork_probe, __ATOMIC_RELAXED);
  if ((control & ONCE_RUNNING) != 0)
    atomic_store(&probed_fork_count, control >> ONCE_STATE_BITS);
}

uint32_t fork_count(void) {
  __atomic_compare_exchange_n(&fork_probe, &(pthread_once_t){ONCE_DONE}, PTHREAD_ONCE_INIT, false,
                              __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (HAS_THREADS)
    pthread_once(&fork_probe, read_fork_probe);
  return atomic_load(&probed_fork_count);
}

/* Only a child asks, since a sandbox might kill for it. */
static bool is_in_this_process(uint32_t clock) {
  struct timespec time = {0};
  return system_call(SYS_clock_gettime, clock, address_of(&time), 0, 0, 0) != -EINVAL;
}

bool wait_briefly(const _Atomic uint32_t *word, uint32_t value) {
  const struct timespec limit = {.tv_nsec = 1000000};
  return system_call(SYS_futex, address_of(word), FUTEX_WAIT_PRIVATE, value, address_of(&limit),
                     0) == -ETIMEDOUT;
}

/* Every wait is brief, since a signal handler may fork in the middle of one. */
static COLD void lock_after_waiting(void) {
  for (bool has_stalled = false;;) {
    const uint32_t forks = fork_count();
    uint32_t seen = atomic_load(&lock_word);
    const bool is_orphaned = seen != 0 && has_stalled && forks != settled_fork_count &&
                             !is_in_this_process(seen & ~(uint32_t)HAS_WAITERS);
    has_stalled = false;
    if (seen == 0 || is_orphaned) {
      if (!atomic_compare_exchange_strong(&lock_word, &seen, own_clock() | HAS_WAITERS))
        continue;
      registry_era += is_orphaned;
      settled_fork_count = forks;
      return;
    }
    if (atomic_compare_exchange_strong(&lock_word, &seen, seen | HAS_WAITERS))
      has_stalled = wait_briefly(&lock_word, seen | HAS_WAITERS);
  }
}

void registry_lock(void) {
  if (!atomic_compare_exchange_strong(&lock_word, &(uint32_t){0}, own_clock()))
    lock_after_waiting();
  if (__tsan_acquire != NULL)
    __tsan_acquire(&lock_word);
}

void registry_unlock(void) {
  if (__tsan_release != NULL)
    __tsan_release(&lock_word);
  if ((atomic_exchange(&lock_word, 0) & HAS_WAITERS) != 0)
    system_call(SYS_futex, address_of(&lock_word), FUTEX_WAKE_PRIVATE, 1, 0, 0);
}
