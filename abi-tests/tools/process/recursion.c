// `uncoil stack` folds recursion, and still prints every different frame.
//
// RUN: %cc -O1 %s -o %t
// RUN: %running %t direct -- '%uncoil stack $PID' | FileCheck %s --check-prefix=DIRECT
// DIRECT:      #[[#N:]] {{.*}} park+
// DIRECT-NEXT: #[[#N+1]] {{.*}} direct+
// DIRECT-NEXT: #[[#N+2]] {{.*}} direct+
// DIRECT-NEXT: ... #[[#N+3]] to #[[#N+50001]]: #[[#N+2]] repeats 49999 more times
// DIRECT-NEXT: #[[#N+50002]] {{.*}} main+
//
// A round that is not whole is printed.
// RUN: %running %t mutual -- '%uncoil stack $PID' | FileCheck %s --check-prefix=MUTUAL
// MUTUAL:      #[[#N:]] {{.*}} park+
// MUTUAL-NEXT: #[[#N+1]] {{.*}} second+
// MUTUAL-NEXT: #[[#N+2]] {{.*}} first+
// MUTUAL-NEXT: #[[#N+3]] {{.*}} third+
// MUTUAL-NEXT: #[[#N+4]] {{.*}} second+
// MUTUAL-NEXT: ... #[[#N+5]] to #[[#N+3001]]: #[[#N+2]] to #[[#N+4]] repeat 999 more times
// MUTUAL-NEXT: #[[#N+3002]] {{.*}} first+
// MUTUAL-NEXT: #[[#N+3003]] {{.*}} main+
//
// Calls in no order, with one frame among them that is like no other.
// RUN: %running %t irregular -- '%uncoil stack $PID' >%t.out
// RUN: FileCheck %s --check-prefix=IRREGULAR <%t.out && test $(wc -l <%t.out) -lt 80
// IRREGULAR: more frames, each the same as one above
// IRREGULAR: only_once+
// IRREGULAR: more frames, each the same as one above
// IRREGULAR: main+
//
// Each frame has its line, or is counted by a fold.
// RUN: %running %t irregular -- '%uncoil stack --no-fold $PID' | grep -o '^#[0-9]*' >%t.all
// RUN: test $(wc -l <%t.all) -gt 40000
// RUN: awk '/^#/ { print $1 } $1 == "..." { for (i = substr($2, 2) + 0; i <= substr($4, 2) + 0; i++) print "#" i }' %t.out \
// RUN:   | diff - %t.all
//
// A short recursion is not folded, nor is JSON.
// RUN: %running %t short -- '%uncoil stack $PID' | grep ' direct+' | count 6
// RUN: %running %t direct -- '%uncoil stack --json $PID' | grep '"symbol": "direct"' | count 50001
#include <stdlib.h>
#include <string.h>

#include "Inputs/park.h"

#define STEP(name, call)                                                                           \
  static FRAME void name(int depth) {                                                              \
    if (depth == 0)                                                                                \
      park();                                                                                      \
    else                                                                                           \
      (call);                                                                                      \
    NO_TAIL_CALL;                                                                                  \
  }

static void first(int depth), choose(int depth);

STEP(direct, direct(depth - 1))

STEP(third, first(depth - 1))
STEP(second, third(depth - 1))
STEP(first, second(depth - 1))

STEP(left, choose(depth - 1))
STEP(right, choose(depth - 1))
STEP(only_once, choose(depth - 1))
STEP(choose, (depth == 10000 ? only_once : rand() % 2 == 0 ? left : right)(depth))

int main(int argc, char **argv) {
  const char *mode = argv[argc - 1];
  if (strcmp(mode, "mutual") == 0)
    first(3001);
  else if (strcmp(mode, "irregular") == 0)
    choose(20000);
  else
    direct(strcmp(mode, "short") == 0 ? 5 : 50000);
  return 1;
}
