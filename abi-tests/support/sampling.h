/* SIGPROF for the calling thread, more often than the scheduler's tick allows setitimer. */
#ifndef TESTS_SAMPLING_H
#define TESTS_SAMPLING_H

#include <signal.h>
#include <time.h>
#include <ucontext.h>

#include "require.h"

static __thread timer_t sampling_timer;
static void (*sampling_function)(const ucontext_t *context);

/* One shot at a time, so that the thread gets on however slow the handler is. */
static inline void sampling_arm(void) {
  const struct itimerspec soon = {{0, 0}, {0, 300000}};
  timer_settime(sampling_timer, 0, &soon, NULL);
}

static inline void sampling_handler(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  sampling_function((const ucontext_t *)context);
  sampling_arm();
}

static inline void sampling_install(void (*function)(const ucontext_t *context)) {
  struct sigaction action;
  memset(&action, 0, sizeof action);
  action.sa_sigaction = sampling_handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sampling_function = function;
  REQUIRE(sigaction(SIGPROF, &action, NULL) == 0);
}

#ifndef sigev_notify_thread_id /* glibc lacks the usual name. */
#define sigev_notify_thread_id _sigev_un._tid
#endif

static inline void sampling_begin(void) {
  struct sigevent event;
  memset(&event, 0, sizeof event);
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event.sigev_notify_thread_id = gettid();
  REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &sampling_timer) == 0);
  sampling_arm();
}

static inline void sampling_end(void) {
  sigset_t profiling;
  sigemptyset(&profiling);
  sigaddset(&profiling, SIGPROF);
  pthread_sigmask(SIG_BLOCK, &profiling, NULL);
  timer_delete(sampling_timer);
}

#endif
