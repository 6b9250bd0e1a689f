// LuaJIT registers its traces with a personality and no rules, and libgcc aborts when a backtrace
// meets one. Ours stop there, and Lua goes on.
//
// REQUIRES: luajit-dev
// RUN: %cc -O2 -D_GNU_SOURCE %include %luajit_include %s %with_dropin -lluajit-5.1 -o %t
// RUN: %t | FileCheck %s
// CHECK: stopped at a trace {{[0-9]+}} times in it and {{[0-9]+}} times in its callees

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <uncoil.h>
#include <unwind.h>

#include "sampling.h"

enum { ENOUGH = 100, CAPACITY = 64 };

static volatile int in_trace, below_trace;

static _Unwind_Reason_Code note_address(struct _Unwind_Context *context, void *last) {
  *(uint64_t *)last = _Unwind_GetIP(context);
  return _URC_NO_REASON;
}

/* The interpreter's own table is right only at its calls, so other walks may end in any way. */
static void sample(const ucontext_t *context) {
  uint64_t last;
  const _Unwind_Reason_Code reason = _Unwind_Backtrace(note_address, &last);
  void *addresses[CAPACITY];
  const int count = uncoil_backtrace_from(context, addresses, CAPACITY);
  uncoil_cursor cursor;
  uncoil_status end = uncoil_cursor_init_signal(&cursor, context);
  bool guessed = false;
  for (; end == UNCOIL_OK; end = uncoil_cursor_step(&cursor))
    guessed |= uncoil_cursor_found_by(&cursor) >= UNCOIL_FOUND_BY_FRAME_POINTER;
  if (end != UNCOIL_NO_RULES || guessed)
    return;
  REQUIRE(reason == _URC_END_OF_STACK && last == uncoil_cursor_address(&cursor));
  REQUIRE((uint64_t)addresses[count - 1] == last);
  count == 1 ? in_trace++ : below_trace++;
}

static int has_enough(lua_State *lua) {
  lua_pushboolean(lua, in_trace >= ENOUGH && below_trace >= ENOUGH);
  return 1;
}

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  lua_register(lua, "has_enough", has_enough);
  sampling_install(sample);
  sampling_begin();
  REQUIRE(luaL_dostring(lua, "repeat\n"
                             "  local x = 0\n"
                             "  for i = 1, 1e5 do x = (x + i) % 7 end\n"
                             "  for i = 1, 2e4 do x = x + math.sin(i) end\n"
                             "  assert(not pcall(error, x))\n"
                             "  if math.random(10) == 1 then jit.flush() end\n"
                             "until has_enough()") == 0);
  sampling_end();
  printf("stopped at a trace %d times in it and %d times in its callees\n", in_trace, below_trace);
}
