// An entry of the cache of array backtraces (trace/outlines.h, outlines.c): two writers and a
// reader. If the count of overwrites was steady, the step that the reader took belongs to its key.
// REQUIRES: spin
// RUN: %check_model | FileCheck %s
// CHECK:      as written: holds
// CHECK-NEXT: without TAKE_KEY: fails
// CHECK-NEXT: without RAISE_COUNT: fails
// CHECK-NEXT: without FENCE_AFTER_COUNT: fails
// CHECK-NEXT: without PUBLISH_KEY: fails
// CHECK-NEXT: without LOAD_COUNT: fails
// CHECK-NEXT: without LOAD_KEY: fails
// CHECK-NEXT: without FENCE_AFTER_WALK: fails

#define LOCATIONS 3
#define MOST_STORES 5
#define THREADS 3
#include "Inputs/c11.pml"

#define TAKE_KEY ORDER(1, ACQUIRE)
#define RAISE_COUNT ORDER(2, RELEASE)
#define FENCE_AFTER_COUNT ORDER(3, RELEASE)
#define PUBLISH_KEY ORDER(4, RELEASE)
#define LOAD_COUNT ORDER(5, ACQUIRE)
#define LOAD_KEY ORDER(6, ACQUIRE)
#define FENCE_AFTER_WALK ORDER(7, ACQUIRE)

#define OVERWRITTEN 0
#define KEY 1
#define STEP 2
#define TAKEN 255

active [2] proctype writer() {
  byte old;
  begin();
  update(KEY, TAKE_KEY, old, TAKEN);
  if
  :: old == TAKEN -> goto done
  :: old == 0
  :: else -> update(OVERWRITTEN, RAISE_COUNT, old, old + 1); fence(FENCE_AFTER_COUNT)
  fi;
  store(STEP, RELAXED, _pid + 1);
  store(KEY, PUBLISH_KEY, _pid + 1);
done:
  skip
}

active proctype reader() {
  byte count, key, step, again;
  begin();
  load(OVERWRITTEN, LOAD_COUNT, count);
  load(KEY, LOAD_KEY, key);
  load(STEP, RELAXED, step);
  fence(FENCE_AFTER_WALK);
  load(OVERWRITTEN, RELAXED, again);
  assert(key == 0 || key == TAKEN || again != count || step == key)
}
