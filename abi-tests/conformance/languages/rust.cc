// Rust, beside C++ and C.
// REQUIRES: rustc
// WITH: Inputs/frame.c
// WITH: Inputs/frame.rs
#include "Inputs/frames.h"

// psABI 6.2.6: A C++ exception runs Rust drops.
TEST(cxx_through_rust) {
  cxx_catch([] { rust_frame(cxx_throw); });
  // CHECK: Rust drop
  // CHECK: C++ caught 42
}

// psABI 6.2.6: A Rust panic runs C cleanups and C++ destructors, and Rust catches it beyond them.
TEST(rust_through_cxx_and_c) {
  rust_catch([] { cxx_frame([] { c_frame([] { rust_frame(rust_throw); }); }); });
  // CHECK: Rust drop
  // CHECK: C cleanup
  // CHECK: C++ destructor
  // CHECK: Rust caught 42
}
