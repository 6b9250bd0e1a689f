// A lookup in the registry (code_search.h, names.c) against a writer that adds a range, removes it,
// and uses its memory and its record for another (code_index.c). The reader never takes a mixture.
// REQUIRES: spin
// RUN: %check_model | FileCheck %s
// CHECK:      as written: holds
// CHECK-NEXT: without PUBLISH_LINK: fails
// CHECK-NEXT: without FENCE_AFTER_FREEING: fails
// CHECK-NEXT: without FENCE_AFTER_VERSION: fails
// CHECK-NEXT: without LOAD_LINK: fails
// CHECK-NEXT: without LOAD_FIELD: fails
// CHECK-NEXT: without FENCE_AFTER_NAME: fails

#define LOCATIONS 6
#define MOST_STORES 4
#define THREADS 2
#include "Inputs/c11.pml"

#define PUBLISH_LINK ORDER(1, RELEASE)
#define FENCE_AFTER_FREEING ORDER(2, RELEASE)
#define FENCE_AFTER_VERSION ORDER(3, RELEASE)
#define LOAD_LINK ORDER(4, ACQUIRE)
#define LOAD_FIELD ORDER(5, ACQUIRE)
#define FENCE_AFTER_NAME ORDER(6, ACQUIRE)

#define VERSION 0
#define LINK 1
#define RANK 2
#define OWNER 3
#define EXTENT 4
#define NAME 5

// Every word of a range holds its number.
inline add(number) {
  store(EXTENT, RELAXED, number);
  store(OWNER, RELAXED, number);
  store(RANK, RELAXED, number);
  store(LINK, PUBLISH_LINK, 1)
}

active proctype writer() {
  begin();
  store(NAME, RELAXED, 1);
  add(1);
  store(LINK, PUBLISH_LINK, 0);
  store(RANK, RELAXED, 0);
  fence(FENCE_AFTER_FREEING);
  store(NAME, RELAXED, 2); // A record is reused at once, and a range only after its batch.
  store(VERSION, RELEASE, 1);
  fence(FENCE_AFTER_VERSION);
  add(2)
}

active proctype reader() {
  byte version, link, rank, owner, extent, name, again;
  begin();
  load(VERSION, ACQUIRE, version);
  load(LINK, LOAD_LINK, link);
  if :: link == 0 -> goto done :: else fi;
  load(RANK, LOAD_FIELD, rank);
  load(OWNER, LOAD_FIELD, owner);
  load(VERSION, ACQUIRE, again);
  if :: rank == 0 || again != version -> goto done :: else fi;
  assert(owner == rank); // It is about to be followed.
  load(EXTENT, LOAD_FIELD, extent);
  load(VERSION, ACQUIRE, again);
  if :: again != version -> goto done :: else fi;
  assert(extent == rank);

  load(NAME, RELAXED, name);
  fence(FENCE_AFTER_NAME);
  load(RANK, RELAXED, again);
  assert(again != rank || name == rank);
done:
  skip
}
