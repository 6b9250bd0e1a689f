// A plugin that throws and catches inside itself, and that a thread may end in.
#include <pthread.h>
#include <uncoil.h>

#include <string>

#include "noisy.h"

extern "C" int parse(const char *text) {
  try {
    return std::stoi(text);
  } catch (const std::exception &) {
    return -1;
  }
}

extern "C" bool uses_uncoil() {
  return uncoil_is_active();
}

static void *leave(void *) {
  Noisy noisy{"thread"};
  pthread_exit(nullptr);
}

extern "C" int end_thread() {
  pthread_t thread;
  return pthread_create(&thread, nullptr, leave, nullptr) || pthread_join(thread, nullptr);
}
