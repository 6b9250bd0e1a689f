// One exception, caught in one thread and rethrown in several others at once.
//
// RUN: %each_toolchain
// CHECK:      ~first thread
// CHECK-NEXT: caught 800 times
// CHECK-NEXT: ~exception

#include <exception>
#include <pthread.h>

#include "Inputs/rounds.h"
#include "noisy.h"

static std::exception_ptr shared;

static void *capture(void *) {
  try {
    Noisy local{"first thread"};
    throw Noisy{"exception"};
  } catch (...) {
    shared = std::current_exception();
  }
  return nullptr;
}

static void *rethrow_often(void *caught) {
  for (int round = 0; round < 200; round++) {
    try {
      std::rethrow_exception(shared);
    } catch (const Noisy &) {
      __atomic_add_fetch(static_cast<int *>(caught), 1, __ATOMIC_RELAXED);
    }
  }
  return nullptr;
}

static void scenario() {
  pthread_t first, others[4];
  pthread_create(&first, nullptr, capture, nullptr);
  pthread_join(first, nullptr);

  int caught = 0;
  for (pthread_t &thread : others)
    pthread_create(&thread, nullptr, rethrow_often, &caught);
  for (pthread_t thread : others)
    pthread_join(thread, nullptr);
  printf("caught %d times\n", caught);
  shared = nullptr;
}

int main() {
  in_rounds(scenario);
}
