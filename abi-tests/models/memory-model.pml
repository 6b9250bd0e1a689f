// The model of C11 itself, on the classic tests. It must forbid what C11 forbids, and allow the rest.
// REQUIRES: spin
// RUN: %check_model | FileCheck %s
// CHECK:      as written: holds
// CHECK-NEXT: without MESSAGE_RELEASE: fails
// CHECK-NEXT: without MESSAGE_ACQUIRE: fails
// CHECK-NEXT: without STALE_READS: fails
// CHECK-NEXT: without CROSSED_STORES: fails

#define LOCATIONS 3
#define MOST_STORES 3
#define THREADS 2
#include "Inputs/c11.pml"

#define MESSAGE_RELEASE ORDER(1, RELEASE)
#define MESSAGE_ACQUIRE ORDER(2, ACQUIRE)
// Without one of these, a run denies an outcome that C11 allows.
#define STALE_READS ORDER(3, 1)
#define CROSSED_STORES ORDER(4, 1)

#define X 0
#define Y 1
#define COUNT 2
#define FINAL(location) history[location].stores[history[location].last].value

byte first_is_done;

active proctype first() {
  byte old;
  begin();
  store(X, RELAXED, 1);
  store(Y, MESSAGE_RELEASE, 1);
  update(COUNT, RELAXED, old, old + 1);
  first_is_done = true
}

active proctype second() {
  byte x, y, again, old;
  begin();
  if
  :: load(Y, MESSAGE_ACQUIRE, y);
     load(X, RELAXED, x);
     load(X, RELAXED, again);
     assert(x >= y && again >= x)
  :: update(COUNT, RELAXED, old, old + 1);
     load(X, ACQUIRE, x);
     first_is_done;
     assert(FINAL(COUNT) == 2);
     assert(STALE_READS || old == 0 || x == 1)
  :: store(Y, RELAXED, 2);
     store(X, RELAXED, 2);
     first_is_done;
     assert(CROSSED_STORES || FINAL(X) == 2 || FINAL(Y) == 1)
  fi
}
