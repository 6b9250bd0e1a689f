// Whatever order, depth and signature a frame has, every callee-saved register of every frame is as
// libgcc_s says, an array backtrace has the same frames, and a landing pad gets its registers back.
//
// REQUIRES: aarch64
// RUN: %python %S/Inputs/random_layouts.py 1 400 > %t.s
// RUN: %cc -O2 %include %s %t.s -o %t && %same %t > %t.out && FileCheck %s < %t.out
// CHECK: 400 layouts, 0 wrong registers, 0 wrong arrays
//
// Most of them are stepped by shape: the cache has no use for a miss that comes every time.
// RUN: env UNCOIL_STATS=1 LD_PRELOAD=%dropin %t 2>&1 | FileCheck %s --check-prefix=CACHED
// CACHED: uncoil: 1200 throws, {{[0-9]+}} frames, {{[0-9][0-9][0-9]}} cache misses
//
// An expression may say that the return address is signed, which libgcc_s 12 misreads.
// RUN: %python %S/Inputs/random_layouts.py 1 400 --expressions > %t.s
// RUN: %cc -O2 %include %s %t.s -o %t && %preloaded %t | cmp - %t.out

#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>

#include "Inputs/catcher.h"

enum { CHAIN = 4 };

extern const void *const layouts[];
static void *array[CHAIN + 2];
static uint64_t hash, depth, wrong_arrays, base;

/* Addresses on the stack count by their distance from the first frame. */
static void take(uint64_t value) {
  hash = hash * 1000003 + (value - base < 1 << 24 ? value - base : value);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data) {
  (void)data;
  if (depth == 0) {
    base = _Unwind_GetCFA(context);
  } else {
    for (int column = 19; column < 80; column = column == 29 ? 72 : column + 1)
      take(_Unwind_GetGR(context, column));
    take(_Unwind_GetCFA(context));
    take(_Unwind_GetIP(context) - _Unwind_GetRegionStart(context));
    wrong_arrays += (uintptr_t)array[depth] != _Unwind_GetIP(context);
  }
  return ++depth == CHAIN + 2 ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

static void innermost(void) {
  depth = 0;
  backtrace(array, CHAIN + 2);
  _Unwind_Backtrace(visit, NULL);
  raise_something();
  abort();
}

int main(void) {
  size_t count = 0, wrong = 0;
  while (layouts[count] != NULL)
    count++;
  for (size_t i = 0; i < 3 * count; i++) {
    const void *chain[CHAIN + 1] = {[CHAIN] = innermost};
    for (size_t link = 0; link < CHAIN; link++)
      chain[link] = layouts[link == 0 ? i % count : (size_t)random() % count];
    wrong += catcher(chain[0], chain + 1);
    printf("%lu frames, %lx\n", depth, hash);
  }
  printf("%zu layouts, %zu wrong registers, %lu wrong arrays\n", count, wrong, wrong_arrays);
}
