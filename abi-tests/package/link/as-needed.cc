// A program that names no symbol of uncoil's still gets it, whatever the linker may drop.
//
// RUN: %cxx -O2 -c %s -o %t.o
// RUN: nm --undefined-only %t.o | not grep -Ei 'unwind|uncoil'
// RUN: %support/each-link %s %t -pie %cxx -Wl,--as-needed,--gc-sections %t.o %link
// RUN: %cxx -O2 -flto -Wl,--as-needed %link %s -o %t && %unwound %t | FileCheck %s
// CHECK: caught

extern "C" int puts(const char *text) noexcept;

int main() {
  try {
    throw 1;
  } catch (...) {
    return puts("caught") < 0;
  }
}
