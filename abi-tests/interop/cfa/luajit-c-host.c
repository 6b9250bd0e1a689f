// LuaJIT in a C program, where no C++ runtime brings in an unwinder.
//
// REQUIRES: luajit-dev, static-libs
// RUN: %cc -O2 -fexceptions %luajit_include -c %s -o %t.o
// RUN: %cc %t.o -lluajit-5.1 %link -o %t && %unwound %t | FileCheck %s
// RUN: %cc %t.o -l:libluajit-5.1.a -lm %link -o %t && %unwound %t | FileCheck %s
// RUN: %cc %t.o %link -l:libluajit-5.1.a -lm -o %t && %unwound %t | FileCheck %s
// RUN: %cc %t.o -static -lluajit-5.1 -lm %static_link -o %t && %unwound %t | FileCheck %s
// CHECK:      C cleanup
// CHECK-NEXT: status 2: raised in C
// CHECK-NEXT: status 2: {{.*}}raised in Lua

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static void say(const char **text) {
  puts(*text);
}

static int fail(lua_State *lua) {
  __attribute__((cleanup(say), unused)) const char *name = "C cleanup";
  return luaL_error(lua, "raised in C");
}

static void report(lua_State *lua, int status) {
  printf("status %d: %s\n", status, lua_tostring(lua, -1));
}

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  report(lua, lua_cpcall(lua, fail, NULL));
  luaL_loadstring(lua, "error('raised in Lua')");
  report(lua, lua_pcall(lua, 0, 0, 0));
  lua_close(lua);
}
