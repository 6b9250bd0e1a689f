// A warm throw makes no system call, in the main thread or another.
//
// REQUIRES: strace
// RUN: %cxx -O2 %s -o %t
// RUN: rm -f %t.log.* && %unwound strace -ff -o %t.log -E LD_PRELOAD=%dropin %t
// RUN: cat %t.log.* | FileCheck %s
// CHECK:      write(-1, "begin"
// CHECK-NEXT: write(-1, "end"
// CHECK:      write(-1, "begin"
// CHECK-NEXT: write(-1, "end"

#include <pthread.h>
#include <unistd.h>

#include "Inputs/workload.h"

static volatile int rounds = 100;

static void *throw_between_markers(void *) {
  for (int round = 0; round < rounds; round++) {
    throw_and_rethrow();
    if (round == 0)
      write(-1, "begin", 5);
  }
  write(-1, "end", 3);
  return nullptr;
}

int main() {
  throw_between_markers(nullptr);
  pthread_t thread;
  pthread_create(&thread, nullptr, throw_between_markers, nullptr);
  pthread_join(thread, nullptr);
}
