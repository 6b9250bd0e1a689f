/* The lock that the registry's writers hold. It needs no fork handler: its word names the thread
   that holds it, so a child can tell that the holder did not come with it, and take over. */
#pragma once

#include "unwind/core/base/compiler.h"

/* Not for signal handlers. Unless another thread holds the lock, neither makes a system call. */
void registry_lock(void);
void registry_unlock(void);

/* Counts the times that the lock was taken from a thread that fork left behind. That thread may
   have stopped between any two stores. So whatever the lock guards either changes by single stores,
   or notes the era in which it was made and is abandoned in a later one. */
extern HIDDEN uint32_t registry_era;

/* How many forks led to this process. It makes a system call. */
uint32_t fork_count(void);

/* Sleeps for at most a millisecond, and only if `*word` is `value`. Returns whether it timed out. */
bool wait_briefly(const _Atomic uint32_t *word, uint32_t value);
