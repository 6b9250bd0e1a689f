/* libuncoil-crash.so, which only `uncoil throws` preloads. It gets a signal that would kill the
   process to the recorder first, by a handler and a stack that the program cannot see. */
#pragma once

#include <signal.h>

#include "unwind/core/base/compiler.h"

#define CRASH_LIBRARY_NAME "libuncoil-crash.so"

/* Runs in the handler, with all signals blocked. The process dies when it returns. It is also called
   on the way into exit and its kin: `info` is then null, and `context` is their return address. */
typedef void last_words_function(const siginfo_t *info, const void *context);

/* Called once. Until then, the wrappers change nothing. */
void watch_signals(last_words_function *call);

/* Whether the kernel sent the signal because of an instruction, which would fault again. */
static inline bool signal_is_fault(int number, int code) {
  return code > 0 && code != SI_KERNEL &&
         (number == SIGSEGV || number == SIGFPE || number == SIGILL ||
          (number == SIGBUS && code <= BUS_OBJERR));
}
