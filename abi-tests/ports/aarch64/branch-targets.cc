// A throw lands in a library whose branch targets are enforced, though clang does not mark its landing
// pads. uncoil's own libraries are marked, so they do not switch the protection off.
//
// REQUIRES: aarch64, qemu, clang
// RUN: for compiler in %cxx clang++; do \
// RUN:   $compiler -O2 -mbranch-protection=standard -DLIBRARY -shared -fPIC -nostartfiles %s -o %t.so && \
// RUN:   readelf -n %t.so | grep 'feature: BTI' && \
// RUN:   %cxx %s %t.so -o %t && %same %t | FileCheck %s && \
// RUN:   %cxx %s %t.so %link -o %t && %unwound %t | FileCheck %s || exit; \
// RUN: done
// CHECK: 3 cleanups, caught 7
// CHECK-NEXT: enforced
// RUN: for file in libuncoil.so.1 llvm/libunwind.so.1 libunwind/libunwind.so.8; do \
// RUN:   readelf -n %build/$file | grep 'feature: BTI' || exit; \
// RUN: done

#include <csignal>
#include <cstdio>
#include <cstdlib>

void throw_and_catch();

#ifdef LIBRARY
static int cleanups;
struct Guard {
  ~Guard() {
    cleanups++;
  }
};

static __attribute__((noinline)) void descend(int depth) {
  const Guard guard;
  if (depth == 0)
    throw 7;
  descend(depth - 1);
}

void throw_and_catch() {
  try {
    descend(2);
  } catch (int value) {
    std::printf("%d cleanups, caught %d\n", cleanups, value);
  }
}
#else
int main() {
  throw_and_catch();
  std::signal(SIGILL, [](int) {
    std::puts("enforced");
    std::exit(0);
  });
  reinterpret_cast<void (*)()>(reinterpret_cast<char *>(throw_and_catch) + 4)();
}
#endif
