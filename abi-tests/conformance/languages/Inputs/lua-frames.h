// Frames in LuaJIT's interpreter.
#ifndef CONFORMANCE_LUA_FRAMES_H
#define CONFORMANCE_LUA_FRAMES_H

#include "frames.h"

#include <lua.hpp>

inline lua_State *lua;

inline int call_next(lua_State *state) {
  reinterpret_cast<void (*)()>(lua_touserdata(state, lua_upvalueindex(1)))();
  return 0;
}

// Runs `source`, unprotected, with `next` as its `...`, and says the string that it returns.
inline void run_lua(const char *source, void (*next)()) {
  lua = luaL_newstate();
  need(lua != nullptr, "a Lua state");
  luaL_openlibs(lua);
  need(luaL_loadstring(lua, source) == 0, "its Lua compiled");
  lua_pushlightuserdata(lua, reinterpret_cast<void *>(next));
  lua_pushcclosure(lua, call_next, 1);
  lua_call(lua, 1, 1);
  say("%s", lua_tostring(lua, -1));
}

inline void lua_frame(void (*next)()) {
  run_lua("(...)() return 'Lua carried on'", next);
}

inline void lua_catch(void (*next)()) {
  run_lua("return 'pcall caught ' .. select(2, pcall(...))", next);
}

inline void lua_throw() {
  lua_pushstring(lua, "a Lua error");
  lua_error(lua);
}

#endif
