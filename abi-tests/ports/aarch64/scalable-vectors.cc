// Frames whose size depends on the length of SVE's vectors, with and without a frame pointer, and one
// that saves d8 to d15 as parts of such vectors. The length may change between throws.
// GCC 12's table is wrong for the first kind.
//
// REQUIRES: aarch64, qemu, clang-19
// RUN: for compiler in "%cxx -fomit-frame-pointer" "clang++-19 "-f{,no-}omit-frame-pointer; do \
// RUN:   $compiler -O2 -march=armv8.2-a+sve %s -o %t && %same %t | FileCheck %s || exit; \
// RUN: done
// RUN: readelf -wf %t | grep 'bregx: 46'
// CHECK:      16 bytes: 3 cleanups, 8 frames, kept 2.5
// CHECK-NEXT: 64 bytes: 3 cleanups, 8 frames, kept 2.5
// CHECK-NEXT: 32 bytes: 3 cleanups, 8 frames, kept 2.5

#include <arm_sve.h>
#include <cstdio>
#include <execinfo.h>
#include <sys/prctl.h>

static int cleanups, frames;
static volatile double source = 2.5;
static void *volatile escaped;

struct Guard {
  ~Guard() {
    cleanups++;
  }
};

static __attribute__((noinline)) void innermost() {
  void *addresses[8];
  frames = backtrace(addresses, 8);
  if (frames != 0)
    throw 1;
}

__attribute__((noinline)) svint32_t descend(svint32_t vector, int depth) {
  const Guard guard;
  svint32_t local = vector;
  escaped = &local;
  __asm__ volatile("movi d8, 0; movi d9, 0" ::: "d8", "d9");
  if (depth == 0)
    innermost();
  else
    local = descend(local, depth - 1);
  return svadd_x(svptrue_b32(), local, vector);
}

static __attribute__((noinline)) void start() {
  svint32_t result = descend(svdup_s32(1), 2);
  escaped = &result;
}

int main() {
  const int lengths[] = {16, 64, 32};
  for (const int bytes : lengths) {
    const int length = prctl(PR_SVE_SET_VL, bytes) & PR_SVE_VL_LEN_MASK;
    const double kept = source;
    cleanups = 0;
    try {
      start();
    } catch (int) {
      std::printf("%d bytes: %d cleanups, %d frames, kept %g\n", length, cleanups, frames, kept);
    }
  }
}
