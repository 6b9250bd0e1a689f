// Calls what only a newer libgcc_s has, throws, and ends a thread through a destructor.
#include <pthread.h>

#include "noisy.h"

extern "C" int novelty();

static void *leave(void *) {
  Noisy noisy{"thread"};
  pthread_exit(nullptr);
}

int main() {
  try {
    Noisy noisy{"noisy"};
    throw novelty();
  } catch (int value) {
    printf("caught %d\n", value);
  }
  pthread_t thread;
  return pthread_create(&thread, nullptr, leave, nullptr) || pthread_join(thread, nullptr);
}
