// The other tests use whichever toolchains are installed. This one is unsupported unless all are.
//
// REQUIRES: libcxx, ld.gold, ld.lld, mold
// RUN: %each_toolchain | FileCheck %s --check-prefix=BUILT
// BUILT-COUNT-8: {{^}}g++ -O{{0|2}} {{bfd|gold|lld|mold}}
// BUILT-COUNT-8: {{^}}clang++ -O{{0|2}} {{bfd|gold|lld|mold}}
// CHECK: caught 1

#include <stdio.h>

#include "Inputs/rounds.h"

static void scenario() {
  try {
    throw 1;
  } catch (int value) {
    printf("caught %d\n", value);
  }
}

int main() {
  in_rounds(scenario);
}
