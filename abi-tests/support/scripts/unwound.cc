// The proof that the other tests rely on fails when uncoil is absent or idle.
//
// RUN: %cxx %s -o %t
// RUN: %preloaded %t throw
// RUN: not %unwound %t throw 2>&1 | FileCheck %s
// RUN: not %preloaded %t 2>&1 | FileCheck %s
// CHECK: uncoil did not do the unwinding

int main(int argc, char **) {
  try {
    if (argc > 1)
      throw 0;
  } catch (int) {
  }
}
