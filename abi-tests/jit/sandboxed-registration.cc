// Registering, waiting for the lock, sorting a table and giving memory back need no system call
// beyond those of malloc and a mutex.
// RUN: %cxx -O1 -pthread %include %s %link -o %t && %t | FileCheck %s
// CHECK: survived
#include "Inputs/tables.h"

#include <atomic>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ALLOW(name)                                                                                \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1),                                           \
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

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

static void confine_this_thread() {
  sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                          ALLOW(write),
                          ALLOW(brk),
                          ALLOW(mmap),
                          ALLOW(munmap),
                          ALLOW(futex),
                          ALLOW(exit_group),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
  const sock_fprog program = {sizeof filter / sizeof *filter, filter};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

int main() {
  uint8_t *code = map_code((SINGLES + LARGE) * RELAY_STRIDE);
  for (size_t i = 0; i < SINGLES; i++)
    singles[i].generate(code + i * RELAY_STRIDE);
  large.generate(code + SINGLES * RELAY_STRIDE);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, nullptr, hog_the_lock, nullptr) == 0);
  confine_this_thread();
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
