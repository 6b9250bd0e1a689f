/* Processor nanoseconds for a thread to start and leave by pthread_exit: the mean of the first 50.
   programs.mk strips this program of its unwind tables, and gives it MEGABYTES of constants. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#ifndef MEGABYTES
#define MEGABYTES "1"
#endif
__asm__(".pushsection .rodata\n.fill " MEGABYTES " << 17, 8, 0x55aa55aa\n.popsection");

enum { THREADS = 50 };

static void *leave(void *token) {
  pthread_exit(token);
}

int main(void) {
  struct timespec start, end;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &start);
  for (int i = 0; i < THREADS; i++) {
    pthread_t thread;
    void *result = NULL;
    if (pthread_create(&thread, NULL, leave, &thread) != 0 || pthread_join(thread, &result) != 0 ||
        result != &thread) {
      fputs("wrong result: a thread's exit value\n", stderr);
      return 1;
    }
  }
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &end);
  const long ns = (end.tv_sec - start.tv_sec) * 1000000000 + (end.tv_nsec - start.tv_nsec);
  printf("%ld\n", ns / THREADS);
  return 0;
}
