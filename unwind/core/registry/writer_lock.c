#include "unwind/core/registry/writer_lock.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>

#include "unwind/core/registry/registry.h"
#include "unwind/libc/libc.h"

/* ThreadSanitizer sees the copies that writers make with libc, so it must see the lock too. */
__attribute__((weak, visibility("default"))) void __tsan_acquire(void *lock);
__attribute__((weak, visibility("default"))) void __tsan_release(void *lock);

enum { HAS_WAITERS = 1 };

/* 0, or the id of the holder's CPU clock, perhaps with HAS_WAITERS. That id is even, libc knows it
   without a system call, and the kernel accepts it only within the holder's process. */
static _Atomic uint32_t lock_word;

/* The last process in which a thread held the lock after a wait. No holder was left behind there. */
static _Atomic uint32_t settled_process;

uint32_t lock_takeovers;

/* Only a child asks, since a sandbox might kill for it. */
static bool is_in_this_process(uint32_t clock) {
  struct timespec time = {0};
  return system_call(SYS_clock_gettime, clock, address_of(&time), 0, 0, 0) != -EINVAL;
}

/* Returns whether it timed out. */
static bool wait_briefly(const _Atomic uint32_t *word, uint32_t value) {
  const struct timespec limit = {.tv_nsec = 1000000};
  return system_call(SYS_futex, address_of(word), FUTEX_WAIT_PRIVATE, value, address_of(&limit),
                     0) == -ETIMEDOUT;
}

/* Every wait is brief, since a signal handler may fork in the middle of one. */
static COLD void lock_after_waiting(void) {
  for (bool has_stalled = false;;) {
    const uint32_t process = libc_process_number();
    uint32_t seen = atomic_load(&lock_word);
    const bool is_orphaned = seen != 0 && has_stalled && process != settled_process &&
                             !is_in_this_process(seen & ~(uint32_t)HAS_WAITERS);
    has_stalled = false;
    if (seen == 0 || is_orphaned) {
      if (!atomic_compare_exchange_strong(&lock_word, &seen, libc_thread_clock() | HAS_WAITERS))
        continue;
      lock_takeovers += is_orphaned;
      settled_process = process;
      return;
    }
    if (atomic_compare_exchange_strong(&lock_word, &seen, seen | HAS_WAITERS))
      has_stalled = wait_briefly(&lock_word, seen | HAS_WAITERS);
  }
}

void registry_lock(void) {
  if (!atomic_compare_exchange_strong(&lock_word, &(uint32_t){0}, libc_thread_clock()))
    lock_after_waiting();
  if (__tsan_acquire != NULL)
    __tsan_acquire(&lock_word);
}

void writer_unlock(void) {
  if (__tsan_release != NULL)
    __tsan_release(&lock_word);
  if ((atomic_exchange(&lock_word, 0) & HAS_WAITERS) != 0)
    system_call(SYS_futex, address_of(&lock_word), FUTEX_WAKE_PRIVATE, 1, 0, 0);
}
