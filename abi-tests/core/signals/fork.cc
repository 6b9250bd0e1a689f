// A child can throw and register, whatever its parent's other threads were in the middle of.
//
// RUN: %plugin -o %t.so
// RUN: %cxx -O2 %include %s %with_dropin -o %t && %unwound %t %t.so | FileCheck %s
// CHECK: 60 children threw

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

#include "Inputs/other-code.h"

static int has_begun[2];

static void throw_now() {
  throw 1;
}

// The first thread only registers, so it nearly always holds the writers' lock.
static void *churn(void *flag) {
  Generated own;
  for (int lap = 1;; lap++) {
    own.define(lap % 7);
    try {
      if (flag != &has_begun[0])
        own.call(throw_now);
    } catch (int) {
    }
    own.forget();
    __atomic_store_n(static_cast<int *>(flag), 1, __ATOMIC_RELAXED);
  }
}

static void child(int number) {
  alarm(60);
  generated->forget();
  generated->define(number % 7);
  _exit(catch_through_other_code(throw_now) ? 0 : 1);
}

int main(int, char **argv) {
  plugin = new Plugin(argv[1]);
  generated = new Generated;
  generated->define();
  REQUIRE(catch_through_other_code(throw_now));
  pthread_t thread;
  for (int &flag : has_begun) {
    REQUIRE(pthread_create(&thread, nullptr, churn, &flag) == 0);
    while (__atomic_load_n(&flag, __ATOMIC_RELAXED) == 0)
      usleep(100);
  }
  int children = 0;
  for (int status; children < 60; children++) {
    if (fork() == 0)
      child(children);
    REQUIRE(wait(&status) > 0 && status == 0);
  }
  printf("%d children threw\n", children);
}
