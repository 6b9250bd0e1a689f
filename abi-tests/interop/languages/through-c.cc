// A C++ exception runs the cleanups of a C frame.
//
// RUN: %cc -O2 -fexceptions -c %support/c-frame.c -o %t.o
// RUN: %cxx -O2 %s %t.o -o %t && %preloaded %t | FileCheck %s
// CHECK:      C cleanup
// CHECK-NEXT: caught 0
// CHECK-NEXT: C cleanup
// CHECK-NEXT: caught 1

#include <stdio.h>

extern "C" void through_c(void (*callee)());

int main() {
  for (static int round = 0; round < 2; round++) {
    try {
      through_c([] { throw round; });
    } catch (int value) {
      printf("caught %d\n", value);
    }
  }
}
