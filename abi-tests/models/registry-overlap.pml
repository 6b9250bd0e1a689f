// A lookup against a writer that adds a range over an older one, or over a module's code, and may then
// remove the older (code_index.c, registry.c). The reader always finds one of the two. Once the writer
// is done, what the reader cached from the older no longer holds.
// REQUIRES: spin
// RUN: %check_model | FileCheck %s
// CHECK:      as written: holds
// CHECK-NEXT: without PUBLISH_VERSION: fails
// CHECK-NEXT: without LOAD_VERSION: fails
// CHECK-NEXT: without RAISE_CODE_CHANGES: fails
// CHECK-NEXT: without LOAD_CODE_CHANGES: fails

#define LOCATIONS 5
#define MOST_STORES 3
#define THREADS 2
#include "Inputs/c11.pml"

#define PUBLISH_VERSION ORDER(1, RELEASE)
#define LOAD_VERSION ORDER(2, ACQUIRE)
#define RAISE_CODE_CHANGES ORDER(3, RELEASE)
#define LOAD_CODE_CHANGES ORDER(4, ACQUIRE)

#define VERSION 0
#define NEW_LINK 1
#define OLD_IS_UNLINKED 2
#define OLD_STAMP 3
#define CODE_CHANGES 4

#define BARE 0
#define COVERED 1
#define FREE 2

bool writer_is_done;

inline change_version(version) {
  store(VERSION, PUBLISH_VERSION, version);
  fence(RELEASE)
}

active proctype writer() {
  byte old;
  begin();
  store(OLD_STAMP, RELAXED, COVERED);
  store(NEW_LINK, RELEASE, 1);
  if
  :: update(CODE_CHANGES, RAISE_CODE_CHANGES, old, old + 1);
     change_version(1)
  :: change_version(1);
     if
     :: skip
     :: store(OLD_IS_UNLINKED, RELEASE, 1);
        store(OLD_STAMP, RELAXED, FREE);
        fence(RELEASE);
        change_version(2)
     fi
  fi;
  writer_is_done = true
}

// Whether what was cached with a word's value would still be used.
inline require_stale(location, value) {
  writer_is_done;
  follow_thread(0);
  load(location, RELAXED, again);
  assert(again != value)
}

active proctype reader() {
  byte version, link, is_unlinked, stamp, changes, again;
  begin();
  if
  :: load(VERSION, LOAD_VERSION, version);
     load(NEW_LINK, ACQUIRE, link);
     load(OLD_IS_UNLINKED, ACQUIRE, is_unlinked);
     load(OLD_STAMP, ACQUIRE, stamp);
     load(VERSION, LOAD_VERSION, again);
     if :: link != 0 || again != version -> goto done :: else fi;
     assert(!is_unlinked && stamp != FREE);
     if
     :: stamp == COVERED -> require_stale(VERSION, version)
     :: else -> require_stale(OLD_STAMP, stamp)
     fi
  // Here the older code is a module's. A count of 1 would be the final one.
  :: load(CODE_CHANGES, LOAD_CODE_CHANGES, changes);
     load(NEW_LINK, RELAXED, link);
     assert(link != 0 || changes == 0)
  fi;
done:
  skip
}
