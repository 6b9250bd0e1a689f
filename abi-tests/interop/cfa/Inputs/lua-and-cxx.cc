// Lua errors and C++ exceptions cross each other's frames, on the main Lua thread and in a coroutine.
//
// CHECK-LABEL: main thread
// CHECK-NEXT:  ~C++ frame
// CHECK-NEXT:  false from Lua
// CHECK-NEXT:  ~C++ thrower
// CHECK-NEXT:  false C++ exception
// CHECK-NEXT:  C++ caught a Lua error
// CHECK-NEXT:  C++ rethrows
// CHECK-NEXT:  false rethrown
// CHECK-LABEL: coroutine
// CHECK-NEXT:  ~C++ frame
// CHECK-NEXT:  false from Lua
// CHECK-NEXT:  ~C++ thrower
// CHECK-NEXT:  false C++ exception
// CHECK-NEXT:  C++ caught a Lua error
// CHECK-NEXT:  C++ rethrows
// CHECK-NEXT:  false rethrown
// CHECK-NEXT:  ~C++ frame
// CHECK-NEXT:  false ends the coroutine
// CHECK-NEXT:  false cannot serialize 'function'
// CHECK-NEXT:  compiled: true
// CHECK-NEXT:  ~C++ thrower
// CHECK-NEXT:  the host caught 1

#include <lua.hpp>

#include "noisy.h"

static const char script[] = R"(
  local function fail_with(message) return function() error(message, 0) end end
  local function cross(title)
    print(title)
    print(pcall(with_destructor, fail_with("from Lua")))
    print(pcall(throw_exception))
    catch_all(fail_with("swallowed"))
    print(pcall(rethrow, fail_with("rethrown")))
  end
  cross("main thread")
  print(coroutine.resume(coroutine.create(function()
    cross("coroutine")
    with_destructor(fail_with("ends the coroutine"))
  end)))

  local buffer = require("string.buffer").new()
  local values = {}
  for i = 1, 1000 do values[i] = {i} end
  values[1000][1] = print
  print(pcall(function() for i = 1, #values do buffer:reset():encode(values[i]) end end))
  print("compiled:", require("jit.util").traceinfo(1) ~= nil)
)";

static int with_destructor(lua_State *lua) {
  Noisy local{"C++ frame"};
  lua_call(lua, 0, 0);
  return 0;
}

static int throw_exception(lua_State *) {
  Noisy local{"C++ thrower"};
  throw 1;
}

static int catch_all(lua_State *lua) {
  try {
    lua_call(lua, 0, 0);
  } catch (...) {
    puts("C++ caught a Lua error");
  }
  return 0;
}

static int rethrow(lua_State *lua) {
  try {
    lua_call(lua, 0, 0);
  } catch (...) {
    puts("C++ rethrows");
    throw;
  }
  return 0;
}

// Also the entry point when this is built as a plugin.
int main() {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  lua_register(lua, "with_destructor", with_destructor);
  lua_register(lua, "throw_exception", throw_exception);
  lua_register(lua, "catch_all", catch_all);
  lua_register(lua, "rethrow", rethrow);
  if (luaL_dostring(lua, script))
    puts(lua_tostring(lua, -1));

  try {
    luaL_loadstring(lua, "throw_exception()");
    lua_call(lua, 0, 0);
  } catch (int value) {
    printf("the host caught %d\n", value);
  }
  return 0;
}
