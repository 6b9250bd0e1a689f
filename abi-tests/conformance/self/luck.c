// No score rests on luck, or on a function that the library does not export.
//
// This unwinder survives bad input if a coin says so, or if stack that it never wrote is zero.
// RUN: %cc -shared -fPIC -DCOIN %s -o %t.coin.so && %cc -shared -fPIC -DJUNK %s -o %t.junk.so
// RUN: %cc -shared -fPIC %s -o %t.so
// RUN: grade() { %grade --only 'expression_underflow|registration/list' "$@"; }
// RUN: grade %t.coin.so | grep -x 'Bad tables and stacks: 0 of 1'
// RUN: grade %t.junk.so | grep -x 'Bad tables and stacks: 0 of 1'
// RUN: grade --strict %t.so | FileCheck %s --implicit-check-not=FAILED
//
// CHECK:      Frame registration: not exported
// CHECK-NEXT: Bad tables and stacks: 1 of 1
// CHECK-NEXT: Not counted, since they call a function that is not exported: 3
#include <stdlib.h>
#include <sys/auxv.h>

enum { FATAL_PHASE1_ERROR = 3 };

int _Unwind_RaiseException(void) {
#if defined COIN
  if (*(const char *)getauxval(AT_RANDOM) & 1)
    abort();
#elif defined JUNK
  char unwritten[1 << 16];
  __asm__ volatile("" : "=m"(unwritten));
  if (unwritten[0] != 0)
    abort();
#endif
  return FATAL_PHASE1_ERROR;
}
