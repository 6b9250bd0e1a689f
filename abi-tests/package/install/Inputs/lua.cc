// A Lua error runs a C++ destructor, and Lua catches a C++ exception.
#include <lua.hpp>
#include <stdio.h>
#include <uncoil.h>

struct Guard {
  ~Guard() {
    puts("destructor");
  }
};

static int raise_error(lua_State *lua) {
  Guard guard;
  return luaL_error(lua, "Lua error");
}

static int throw_exception(lua_State *) {
  throw 1;
}

// CHECK:      destructor
// CHECK-NEXT: false Lua error
// CHECK-NEXT: false C++ exception
int main() {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  lua_register(lua, "raise_error", raise_error);
  lua_register(lua, "throw_exception", throw_exception);
  const bool failed = luaL_dostring(lua, "print(pcall(raise_error)) print(pcall(throw_exception))");
  lua_close(lua);
  return failed || !uncoil_is_active();
}
