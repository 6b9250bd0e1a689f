// A Lua error is thrown where the C function or the Lua code raised it, and caught where the protected
// call is, however many C++ functions and runs of the interpreter lie between.
//
// REQUIRES: luajit-dev, libdw
// RUN: %cxx -g %luajit_include %s -lluajit-5.1 -o %t
// RUN: %throws --json -o %t.json %t && %sites %t.json | FileCheck %s
// RUN: %throws %t 2>&1 | FileCheck %s --check-prefix=TABLE
// TABLE-DAG: thrown in Lua code, under passes_through(lua_State*) at
// TABLE-DAG: caught in Lua code, under passes_through(lua_State*) at
// TABLE-DAG: caught in main at lua-sites.cc:{{[0-9]+}}, or in the Lua code that it runs
#include <lua.hpp>

struct Guard {
  ~Guard() {}
};

static int fails(lua_State *state) {
  return luaL_error(state, "boom");
}

static int throws_cxx(lua_State *) {
  throw 1;
}

static int passes_through(lua_State *state) {
  Guard guard;
  lua_call(state, 0, 0);
  return 0;
}

// CHECK:      1 LuaJIT runtime error, thrown fails(lua_State*):18, caught Lua or main:
// CHECK-NEXT: 2 LuaJIT runtime error, thrown Lua under passes_through(lua_State*):27, caught Lua or main:
// CHECK-NEXT: 3 LuaJIT runtime error, thrown fails(lua_State*):18, caught Lua under passes_through(lua_State*):27
// CHECK-NEXT: 4 int, thrown throws_cxx(lua_State*):22, caught Lua under passes_through(lua_State*):27
// CHECK-NEXT: total 10
int main() {
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  lua_register(state, "fails", fails);
  lua_register(state, "throws_cxx", throws_cxx);
  const char *const scripts[] = {"fails()", "error('x')", "pcall(fails)", "pcall(throws_cxx)"};
  for (int i = 0; i < 4; i++) {
    for (int round = 0; round <= i; round++) {
      lua_pushcfunction(state, passes_through);
      luaL_loadstring(state, scripts[i]);
      if ((lua_pcall(state, 1, 0, 0) != 0) != (i < 2))
        return 1;
    }
  }
}
