/* Prints both meanings of the CFA for the frame that LuaJIT's lj_vm_cpcall makes. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <inttypes.h>
#include <lauxlib.h>
#include <stdio.h>
#include <uncoil.h>
#include <unwind.h>

/* Where LuaJIT keeps its state in that frame: CFRAME_OFS_L in its lj_frame.h. */
enum { STATE_OFFSET = 16 };

struct search {
  lua_State *lua;
  int frames_seen;
};

static const char *function_at(void *address) {
  Dl_info place;
  return dladdr(address, &place) && place.dli_sname ? place.dli_sname : "an unknown function";
}

static _Unwind_Reason_Code print_second_frame(struct _Unwind_Context *context, void *argument) {
  struct search *search = argument;
  if (++search->frames_seen < 2)
    return _URC_NO_REASON;

  const uintptr_t psabi = uncoil_cfa_psabi(context);
  const uintptr_t gcc = uncoil_cfa_gcc(context);
  const bool holds_state = *(lua_State **)(gcc + STATE_OFFSET) == search->lua;
  printf("The frame of lj_vm_cpcall:\n");
  printf("  psABI CFA  %#" PRIxPTR "  the word below it returns into %s\n", psabi,
         function_at(((void **)psabi)[-1]));
  printf("  GCC CFA    %#" PRIxPTR "  LuaJIT's C frame: offset %d %s the lua_State\n", gcc,
         STATE_OFFSET, holds_state ? "holds" : "lacks");
  printf("  %" PRIuPTR " bytes apart\n", psabi - gcc);
  return _URC_NORMAL_STOP;
}

/* lua_cpcall calls lj_vm_cpcall, which calls this. */
static int called_by_luajit(lua_State *lua) {
  struct search search = {lua, 0};
  _Unwind_Backtrace(print_second_frame, &search);
  return 0;
}

int main(void) {
  lua_State *lua = luaL_newstate();
  if (!lua)
    return 1;
  const int status = lua_cpcall(lua, called_by_luajit, NULL);
  lua_close(lua);
  return status;
}
