// A fixed chain of distinct functions, with or without a destructor in each.
#pragma once

#include <type_traits>

#include "harness.h"

using Leaf = void (*)();

inline thread_local long destroyed;
struct Guard {
  ~Guard() {
    destroyed++;
    KEEP_FRAME();
  }
};
struct Bare {};

template <int Depth, class Local> NOINLINE void chain(Leaf leaf) {
  [[maybe_unused]] Local local;
  if constexpr (Depth == 1)
    leaf();
  else
    chain<Depth - 1, Local>(leaf);
  KEEP_FRAME();
}

NOINLINE inline void throw_int() {
  throw 42;
}

// `body` must throw 42 and run that many destructors. Inlined, so that it adds no frame.
template <class Body>
__attribute__((always_inline)) inline void expect_throw(long destructors, Body body) {
  const long before = destroyed;
  int caught = 0;
  try {
    body();
  } catch (int value) {
    caught = value;
  }
  require(caught == 42, "caught value");
  require(destroyed - before == destructors, "destructor count");
}

template <int Depth, class Local> void throw_through_chain() {
  expect_throw(std::is_same_v<Local, Guard> ? Depth : 0, [] { chain<Depth, Local>(throw_int); });
}
