// A correct program that unwinds in every way. With an argument, it then commits that fault in a
// destructor, which a tool must report with the frames that led to it.
#include <execinfo.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "ending-threads.h"

#define NOINLINE __attribute__((noinline))

static volatile int sink;

// Leaves poisoned red zones on the stack, and slots that were never written.
NOINLINE static void descend(int depth) {
  char array[5000];
  array[depth] = 1;
  asm volatile("" ::"r"(array) : "memory");
  void *addresses[16];
  if (depth == 0)
    throw backtrace(addresses, 16);
  descend(depth - 1);
}

NOINLINE static void reuse_stack() {
  char array[20000];
  memset(array, 1, sizeof array);
  asm volatile("" ::"r"(array) : "memory");
}

static void *throw_and_rethrow(void *) {
  int caught = 0;
  for (int i = 0; i < 20; i++) {
    try {
      try {
        descend(i % 4);
      } catch (int) {
        throw;
      }
    } catch (int frames) {
      caught += frames > 2;
    }
    reuse_stack();
  }
  printf("caught %d\n", caught);
  return nullptr;
}

NOINLINE static void commit(const char *fault) {
  if (strcmp(fault, "use-after-free") == 0) {
    int *volatile block = static_cast<int *>(malloc(sizeof(int)));
    free(block);
    sink = *block;
  } else if (strcmp(fault, "overflow") == 0) {
    sink = INT_MAX;
    sink = sink + 1;
  } else {
    pthread_t thread;
    static int written;
    const auto write = [](void *) -> void * {
      sink = 1;
      __atomic_store_n(&written, 1, __ATOMIC_RELAXED);
      return nullptr;
    };
    pthread_create(&thread, nullptr, write, nullptr);
    while (__atomic_load_n(&written, __ATOMIC_RELAXED) == 0)
      usleep(100);
    sink = 2;
    pthread_join(thread, nullptr);
  }
}

NOINLINE static void commit_while_unwinding(const char *fault) {
  struct Faulty {
    const char *fault;
    ~Faulty() {
      commit(fault);
    }
  } local{fault};
  descend(2);
}

int main(int argc, char **argv) {
  pthread_t threads[2];
  for (pthread_t &thread : threads)
    pthread_create(&thread, nullptr, throw_and_rethrow, nullptr);
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);
  run_thread(exit_thread, false);
  try {
    if (argc > 1)
      commit_while_unwinding(argv[1]);
  } catch (int) {
  }
}
