// An entry of the cache of sites (cache/entry.h, entry.c, ring.h): two writers and a reader. What the reader
// accepts was all written by one writer.
// REQUIRES: spin
// RUN: %check_model | FileCheck %s
// CHECK:      as written: holds
// CHECK-NEXT: without TAKE_KEY: fails
// CHECK-NEXT: without RAISE_SEQUENCE: fails
// CHECK-NEXT: without FENCE_AFTER_SEQUENCE: fails
// CHECK-NEXT: without PUBLISH_KEY: fails
// CHECK-NEXT: without LOAD_SEQUENCE: fails
// CHECK-NEXT: without LOAD_KEY: fails
// CHECK-NEXT: without FENCE_AFTER_READING: fails

#define LOCATIONS 3
#define MOST_STORES 5
#define THREADS 3
#include "Inputs/c11.pml"

#define TAKE_KEY ORDER(1, ACQUIRE)
#define RAISE_SEQUENCE ORDER(2, RELEASE)
#define FENCE_AFTER_SEQUENCE ORDER(3, RELEASE)
#define PUBLISH_KEY ORDER(4, RELEASE)
#define LOAD_SEQUENCE ORDER(5, ACQUIRE)
#define LOAD_KEY ORDER(6, ACQUIRE)
#define FENCE_AFTER_READING ORDER(7, ACQUIRE)

#define SEQUENCE 0
#define KEY 1
#define SHAPE 2
#define TAKEN 255

active [2] proctype writer() {
  byte old;
  begin();
  update(KEY, TAKE_KEY, old, TAKEN);
  if :: old == TAKEN -> goto done :: else fi;
  load(SEQUENCE, RELAXED, old);
  store(SEQUENCE, RAISE_SEQUENCE, old + 1);
  fence(FENCE_AFTER_SEQUENCE);
  store(SHAPE, RELAXED, _pid + 1);
  store(KEY, PUBLISH_KEY, _pid + 1);
done:
  skip
}

active proctype reader() {
  byte sequence, key, shape, again;
  begin();
  load(SEQUENCE, LOAD_SEQUENCE, sequence);
  load(KEY, LOAD_KEY, key);
  load(SHAPE, RELAXED, shape);
  fence(FENCE_AFTER_READING);
  load(SEQUENCE, RELAXED, again);
  assert(key == 0 || key == TAKEN || again != sequence || shape == key)
}
