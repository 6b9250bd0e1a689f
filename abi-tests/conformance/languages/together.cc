// C++, C, Rust and LuaJIT frames in one throw.
// REQUIRES: rustc
// REQUIRES: luajit
// WITH: Inputs/frame.c
// WITH: Inputs/frame.rs
#include "Inputs/lua-frames.h"

// psABI 6.2.6: A C++ exception crosses C, Rust, Lua and C++ frames.
TEST(cxx_through_all) {
  cxx_catch([] { cxx_frame([] { lua_frame([] { rust_frame([] { c_frame(cxx_throw); }); }); }); });
  // CHECK: C cleanup
  // CHECK: Rust drop
  // CHECK: C++ destructor
  // CHECK: C++ caught 42
}

// psABI 6.2.6: A Lua error crosses C, Rust and C++ frames.
TEST(lua_through_all) {
  lua_catch([] { cxx_frame([] { rust_frame([] { c_frame(lua_throw); }); }); });
  // CHECK: C cleanup
  // CHECK: Rust drop
  // CHECK: C++ destructor
  // CHECK: pcall caught a Lua error
}

// psABI 6.2.6: A Rust panic crosses C, Lua and C++ frames.
TEST(rust_through_all) {
  rust_catch([] { cxx_frame([] { lua_frame([] { c_frame(rust_throw); }); }); });
  // CHECK: C cleanup
  // CHECK: C++ destructor
  // CHECK: Rust caught 42
}
