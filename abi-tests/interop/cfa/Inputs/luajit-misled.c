/* Raises a Lua error beneath zeros. LuaJIT reads its lua_State from the frame that the CFA names,
   so with the wrong frame it follows a null pointer, rather than whatever was lying there. */
#include <lauxlib.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int cpcall_beneath_zeros(lua_State *lua, lua_CFunction function, void *data);
__asm__(".text\n"
        "cpcall_beneath_zeros:\n"
        "  .cfi_startproc\n"
        "  .irp reg, rbx, rbp, r12, r13, r14, r15\n" /* lua_cpcall saves these in its frame. */
        "  pushq %\\reg\n"
        "  .cfi_adjust_cfa_offset 8\n"
        "  .cfi_rel_offset %\\reg, 0\n"
        "  movq $0, %\\reg\n"
        "  .endr\n"
        "  pushq $0\n"
        "  .cfi_adjust_cfa_offset 8\n"
        "  call lua_cpcall@PLT\n"
        "  .irp reg, rcx, r15, r14, r13, r12, rbp, rbx\n"
        "  popq %\\reg\n"
        "  .cfi_adjust_cfa_offset -8\n"
        "  .endr\n"
        "  ret\n"
        "  .cfi_endproc\n");

static void report_fault(int number, siginfo_t *info, void *context) {
  (void)number;
  (void)context;
  puts((uintptr_t)info->si_addr < 4096 ? "followed a null pointer" : "crashed elsewhere");
  exit(0);
}

static int fail(lua_State *lua) {
  return luaL_error(lua, "survived");
}

int main(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = report_fault, .sa_flags = SA_SIGINFO},
            NULL);
  lua_State *lua = luaL_newstate();
  if (cpcall_beneath_zeros(lua, fail, NULL) == LUA_ERRRUN)
    puts(lua_tostring(lua, -1));
  lua_close(lua);
}
