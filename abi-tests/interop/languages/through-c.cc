// A C++ exception runs the cleanups of a C frame.
//
// RUN: %cc -O2 -fexceptions -c %support/c-frame.c -o %t.o
// RUN: %cxx -O2 %s %t.o -o %t && %preloaded %t | %same_rounds | FileCheck %s
// CHECK:      C cleanup
// CHECK-NEXT: caught 1

#include <stdio.h>

#include "Inputs/rounds.h"

extern "C" void through_c(void (*callee)());

static void scenario() {
  try {
    through_c([] { throw 1; });
  } catch (int value) {
    printf("caught %d\n", value);
  }
}

int main() {
  in_rounds(scenario);
}
