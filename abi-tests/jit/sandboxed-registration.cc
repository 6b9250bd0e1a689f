// Registering, waiting for the lock, reading a large table and giving memory back need no system call
// beyond those of malloc and a mutex.
// RUN: %cxx -O1 -pthread %include %s %link -o %t && %t | FileCheck %s
// CHECK: survived
#include "Inputs/tables.h"
#include "sandbox.h"

#include <atomic>
#include <pthread.h>
#include <unistd.h>

constexpr size_t SINGLES = 20000, LARGE = 100000;
static Section<1> singles[SINGLES];
static Section<LARGE> large;
static std::atomic<bool> is_done;

// Holds the lock for long enough that the other thread's waits time out.
static void *hog_the_lock(void *) {
  while (!is_done) {
    __register_frame(&large);
    __deregister_frame(&large);
  }
  return nullptr;
}

int main() {
  uint8_t *code = map_code((SINGLES + LARGE) * RELAY_STRIDE);
  for (size_t i = 0; i < SINGLES; i++)
    singles[i].generate(code + i * RELAY_STRIDE);
  large.generate(code + SINGLES * RELAY_STRIDE);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, nullptr, hog_the_lock, nullptr) == 0);
  ENTER_SANDBOX(SANDBOX_KILL, ALLOW_CALL(write), ALLOW_CALL(brk), ALLOW_CALL(mmap),
                ALLOW_CALL(munmap), ALLOW_CALL(futex), ALLOW_CALL(exit_group));
  for (size_t i = 0; i < SINGLES; i++) {
    __register_frame(&singles[i]);
    if (i == SINGLES / 2)
      is_done = true;
  }
  pthread_join(thread, nullptr);
  for (auto &single : singles)
    __deregister_frame(&single);
  __register_frame(&large);
  for (size_t i = 1; i < 20; i++)
    REQUIRE(fde_of(code + (SINGLES + LARGE - i) * RELAY_STRIDE) == &large.fdes[LARGE - i]);
  __deregister_frame(&large);
  _exit(write(STDOUT_FILENO, "survived\n", 9) != 9);
}
