// glibc's backtrace(), which opens libgcc_s.so.1 by name, gives what it gives on the system's copy.
//
// RUN: %cc -O2 -rdynamic -fno-optimize-sibling-calls %s -o %t
// RUN: %t > %t.system
// RUN: %unwound --walks LD_PRELOAD=%dropin %t | diff %t.system -
// RUN: %unwound --walks LD_LIBRARY_PATH=%build %t | diff %t.system -
// RUN: FileCheck %s < %t.system
//
// CHECK-LABEL: plain:
// CHECK-SAME:  show{{.*}} inner{{.*}} outer{{.*}} main{{.*}} _start
// CHECK-LABEL: signal:
// CHECK-SAME:  show{{.*}} handler{{.*}} inner{{.*}} outer{{.*}} main{{.*}} _start
// CHECK-LABEL: two frames:
// CHECK-SAME:  show+{{[0-9a-f]+}} main+{{[0-9a-f]+$}}

#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>

__attribute__((noinline)) void show(const char *title, int capacity) {
  void *addresses[32];
  const int count = backtrace(addresses, capacity);
  printf("%s:", title);
  for (int i = 0; i < count; i++) {
    Dl_info place = {0};
    dladdr(addresses[i], &place);
    printf(" %s+%tx", place.dli_sname ? place.dli_sname : "?",
           (char *)addresses[i] - (char *)place.dli_fbase);
  }
  putchar('\n');
}

void handler(int number) {
  (void)number;
  show("signal", 32);
}

__attribute__((noinline)) void inner(void) {
  show("plain", 32);
  raise(SIGUSR1);
}

__attribute__((noinline)) void outer(void) {
  inner();
}

int main(void) {
  signal(SIGUSR1, handler);
  outer();
  show("two frames", 2);
}
