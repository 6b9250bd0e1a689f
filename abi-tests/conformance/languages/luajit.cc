// Stock LuaJIT. It takes GetCFA to be %rsp in the frame itself, so an unwinder that follows the psABI
// there must make an exception for it.
// REQUIRES: luajit
#include "Inputs/lua-frames.h"

// LuaJIT: A Lua error runs C++ destructors on its way to pcall.
TEST(lua_through_cxx) {
  lua_catch([] { cxx_frame(lua_throw); });
  // CHECK: C++ destructor
  // CHECK: pcall caught a Lua error
}

// LuaJIT: pcall catches a C++ exception.
TEST(lua_catches_cxx) {
  lua_catch(cxx_throw);
  // CHECK: pcall caught C++ exception
}

// LuaJIT: catch (...) catches a Lua error.
TEST(cxx_catches_lua) {
  run_lua("pcall(...) return 'Lua carried on'", [] { cxx_catch(lua_throw); });
  // CHECK: C++ caught something foreign
  // CHECK: Lua carried on
}

// LuaJIT: An error leaves compiled code, whose tables LuaJIT registers.
// The loop is compiled long before string.rep is asked for too much.
TEST(lua_error_in_trace) {
  run_lua("local function loop() "
          "  for i = 1, 300 do TEXT = ('ab'):rep(i + math.floor(i / 300) * (2^31 - 1000)) end "
          "end "
          "local ok = pcall(loop) "
          "return (ok and 'no error' or 'pcall caught it') .. "
          "  (require('jit.util').traceinfo(1) and ' in a trace' or ' in the interpreter')",
          nullptr);
  // CHECK: pcall caught it in a trace
}
