/* Allocates, and asks for a CPU sample, under stacks of several kinds. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "unw.h"

static void *volatile kept;

static NOINLINE void leaf(void) {
  kept = malloc(1000);
  raise(SIGPROF);
  STAY();
}

static NOINLINE void recurse(int depth) {
  depth > 0 ? recurse(depth - 1) : leaf();
  STAY();
}

static int in_sort(const void *left, const void *right) {
  leaf();
  return left < right;
}

static void *in_thread(void *unused) {
  recurse(2);
  return unused;
}

static void in_handler(int number) {
  recurse(number);
  STAY();
}

int main(void) {
  /* For the profilers that have no handler. */
  struct sigaction profiling;
  sigaction(SIGPROF, NULL, &profiling);
  if (profiling.sa_handler == SIG_DFL)
    signal(SIGPROF, SIG_IGN);
  for (int depth = 0; depth < 20; depth++)
    recurse(depth);
  qsort((int[2]){0}, 2, sizeof(int), in_sort);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  signal(SIGUSR1, in_handler);
  raise(SIGUSR1);
}
