// Threads that end by forced unwinding, in each way that glibc has. Each must run its destructors.
#ifndef TESTS_ENDING_THREADS_H
#define TESTS_ENDING_THREADS_H

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "noisy.h"

inline sem_t thread_is_ready;

__attribute__((noinline)) inline void wait_to_be_cancelled() {
  Noisy local{"waiting"};
  sem_post(&thread_is_ready);
  for (;;)
    pause();
}

__attribute__((noinline)) inline void exit_thread() {
  Noisy local{"exiting"};
  pthread_exit(nullptr);
}

// The outermost destructor is the one that glibc skips if it is given the psABI's CFA.
inline void *thread_main(void *body) {
  Noisy local{"outermost"};
  reinterpret_cast<void (*)()>(body)();
  return &thread_is_ready;
}

inline void run_thread(void (*body)(), bool cancel) {
  sem_init(&thread_is_ready, 0, 0);
  pthread_t thread;
  pthread_create(&thread, nullptr, thread_main, reinterpret_cast<void *>(body));
  if (cancel) {
    sem_wait(&thread_is_ready);
    pthread_cancel(thread);
  }
  void *result;
  pthread_join(thread, &result);
  puts(result == PTHREAD_CANCELED ? "cancelled" : result ? "returned" : "exited");
}

#endif
