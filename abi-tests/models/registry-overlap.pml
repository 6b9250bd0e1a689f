// A lookup against a writer that adds a range over an older one, or over a module's code, and may then
// remove the older (code_index.c, registry.c). The reader always finds one of the two. Once the writer
// is done, what the reader cached from the older no longer holds.
// REQUIRES: spin
// RUN: %check_model | FileCheck %s
// CHECK:      as written: holds
// CHECK-NEXT: without PUBLISH_VERSION: fails
// CHECK-NEXT: without LOAD_VERSION: fails
// CHECK-NEXT: without RAISE_OVERLAPS: fails
// CHECK-NEXT: without LOAD_OVERLAPS: fails
// CHECK-NEXT: without RAISE_CODE_CHANGES: fails
// CHECK-NEXT: without LOAD_CODE_CHANGES: fails

#define LOCATIONS 5
#define MOST_STORES 3
#define THREADS 2
#include "Inputs/c11.pml"

#define PUBLISH_VERSION ORDER(1, RELEASE)
#define LOAD_VERSION ORDER(2, ACQUIRE)
#define RAISE_OVERLAPS ORDER(3, RELEASE)
#define LOAD_OVERLAPS ORDER(4, ACQUIRE)
#define RAISE_CODE_CHANGES ORDER(5, RELEASE)
#define LOAD_CODE_CHANGES ORDER(6, ACQUIRE)

#define VERSION 0
#define NEW_LINK 1
#define OLD_IS_UNLINKED 2
#define OVERLAPS 3
#define CODE_CHANGES 4

inline change_version(version) {
  store(VERSION, PUBLISH_VERSION, version);
  fence(RELEASE)
}

active proctype writer() {
  byte old;
  begin();
  store(NEW_LINK, RELEASE, 1);
  if
  :: update(CODE_CHANGES, RAISE_CODE_CHANGES, old, old + 1)
  :: store(OVERLAPS, RAISE_OVERLAPS, 1);
     change_version(1);
     if
     :: skip
     :: store(OLD_IS_UNLINKED, RELEASE, 1)
     fi
  fi
}

// A count of 1 is the final one, so whatever is cached with it must be the new range.
active proctype reader() {
  byte version, link, is_unlinked, count, again;
  begin();
  if
  :: load(VERSION, LOAD_VERSION, version);
     load(NEW_LINK, ACQUIRE, link);
     load(OLD_IS_UNLINKED, ACQUIRE, is_unlinked);
     load(VERSION, LOAD_VERSION, again);
     assert(link != 0 || again != version || !is_unlinked)
  :: load(OVERLAPS, LOAD_OVERLAPS, count);
     load(NEW_LINK, RELAXED, link);
     assert(link != 0 || count == 0)
  // Here the older code is a module's.
  :: load(CODE_CHANGES, LOAD_CODE_CHANGES, count);
     load(NEW_LINK, RELAXED, link);
     assert(link != 0 || count == 0)
  fi
}
