// C's cleanups. With -fexceptions they all go through __gcc_personality_v0; without it, glibc's
// stop function finds the pushed handlers by comparing CFAs, and the attribute has no effect.
//
// RUN: %cc -O0 -fexceptions %s -o %t && %preloaded %t | %same_rounds \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TABLES
// RUN: %cc -O2 -fexceptions %s -o %t && %preloaded %t | %same_rounds \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TABLES
// RUN: %cc -O2 %s -o %t && %preloaded %t | %same_rounds \
// RUN:   | FileCheck %s --implicit-check-not=variable
//
// CHECK:       start
// TABLES-NEXT: inner variable
// CHECK-NEXT:  inner handler
// TABLES-NEXT: outer variable
// CHECK-NEXT:  outer handler
// CHECK-NEXT:  exited
// TABLES-NEXT: inner variable
// CHECK-NEXT:  inner handler
// TABLES-NEXT: outer variable
// CHECK-NEXT:  outer handler
// CHECK-NEXT:  cancelled

#include <pthread.h>
#include <stdio.h>

#include "Inputs/rounds.h"

static void say(void *text) {
  puts(text);
}

static void say_variable(const char **text) {
  puts(*text);
}

__attribute__((noinline)) static void end_thread(void *by_cancelling) {
  pthread_cleanup_push(say, "inner handler");
  __attribute__((cleanup(say_variable), unused)) const char *name = "inner variable";
  if (!by_cancelling)
    pthread_exit(NULL);
  pthread_cancel(pthread_self());
  pthread_testcancel();
  pthread_cleanup_pop(0);
}

static void *thread_main(void *by_cancelling) {
  pthread_cleanup_push(say, "outer handler");
  __attribute__((cleanup(say_variable), unused)) const char *name = "outer variable";
  end_thread(by_cancelling);
  pthread_cleanup_pop(0);
  return "returned";
}

static void run_thread(void *by_cancelling) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, NULL, thread_main, by_cancelling);
  pthread_join(thread, &result);
  puts(result == PTHREAD_CANCELED ? "cancelled" : result ? result : "exited");
}

static void scenario(void) {
  puts("start");
  run_thread(NULL);
  run_thread("yes");
}

int main(void) {
  in_rounds(scenario);
}
