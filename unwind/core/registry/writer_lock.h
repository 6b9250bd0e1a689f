/* The lock that the registry's writers hold. It needs no fork handler: its word names the thread
   that holds it, so a child can tell that the holder did not come with it, and take over. */
#pragma once

#include "unwind/core/base/compiler.h"

/* Ends what registry_lock began. Unless another thread wants the lock, neither makes a system call. */
void writer_unlock(void);

/* Counts the times that the lock was taken from a thread that fork left behind. That thread may
   have stopped between any two stores. So whatever the lock guards either changes by single stores,
   or notes this count when it is made, and is abandoned once the count has changed. */
extern HIDDEN uint32_t lock_takeovers;
