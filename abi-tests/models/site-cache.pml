// An entry of the cache of sites (cache/entry.h, entry.c): two writers and a reader. What the reader
// accepts was all written by one writer.
// REQUIRES: spin
// RUN: %check_model | FileCheck %s
// CHECK:      as written: holds
// CHECK-NEXT: without TAKE_LOCK: fails
// CHECK-NEXT: without FENCE_BEFORE_WRITING: fails
// CHECK-NEXT: without END_WRITING: fails
// CHECK-NEXT: without OPEN: fails
// CHECK-NEXT: without FENCE_AFTER_READING: fails

#define LOCATIONS 3
#define MOST_STORES 5
#define THREADS 3
#include "Inputs/c11.pml"

#define TAKE_LOCK ORDER(1, ACQUIRE)
#define FENCE_BEFORE_WRITING ORDER(2, RELEASE)
#define END_WRITING ORDER(3, RELEASE)
#define OPEN ORDER(4, ACQUIRE)
#define FENCE_AFTER_READING ORDER(5, ACQUIRE)

#define SEQUENCE 0
#define KEY 1
#define SHAPE 2

active [2] proctype writer() {
  byte sequence;
  begin();
  update(SEQUENCE, TAKE_LOCK, sequence, sequence | 1);
  if :: sequence % 2 != 0 -> goto done :: else fi;
  fence(FENCE_BEFORE_WRITING);
  store(KEY, RELAXED, _pid + 1);
  store(SHAPE, RELAXED, _pid + 1);
  load(SEQUENCE, RELAXED, sequence);
  store(SEQUENCE, END_WRITING, sequence + 1);
done:
  skip
}

active proctype reader() {
  byte sequence, key, shape, again;
  begin();
  load(SEQUENCE, OPEN, sequence);
  load(KEY, RELAXED, key);
  load(SHAPE, RELAXED, shape);
  fence(FENCE_AFTER_READING);
  load(SEQUENCE, RELAXED, again);
  assert(again != sequence - sequence % 2 || shape == key)
}
