// A VM that keeps its CFA as *(rsi + 160) + 16. A signal preserves %rsi; a C callee does not, and
// the walk must then end with a reason, and not go on from whatever %rsi holds.
// RUN: %cc -O1 %include %s %link -o %t
// RUN: %unwound %t | FileCheck %s
// RUN: %unwound UNCOIL_CACHE=off %t | FileCheck %s
#include "Inputs/generated.h"

#include <signal.h>
#include <unwind.h>

static void on_trap(int number, siginfo_t *info, void *ucontext) {
  (void)number, (void)info;
  uncoil_cursor cursor;
  REQUIRE_OK(uncoil_cursor_init_signal(&cursor, ucontext));
  print_frames(&cursor); // CHECK: vm - (end of the stack)
  print_stack();         // CHECK-NEXT: - vm - (end of the stack)
}

static void callee(void) {
  print_stack(); // CHECK-NEXT: - vm (a rule needs a register that was not preserved)
  struct _Unwind_Exception exception = {0};
  // CHECK-NEXT: raise: 3
  printf("raise: %d\n", _Unwind_RaiseException(&exception));
}

int main(void) {
  struct assembler a = {map_code(4096), 0};
  uncoil_jit_builder *builder = uncoil_jit_begin("vm");
  uncoil_jit_push(builder, EMIT(&a, "\x53"), UNCOIL_RBX);
  EMIT(&a, "\x48\x89\xa6\xa0\x00\x00\x00"); // mov %rsp, 160(%rsi)
  uncoil_jit_set_cfa_indirect(builder, a.size, UNCOIL_RSI, 160, 16);
  EMIT(&a, "\x48\x89\xe3\x48\x83\xe4\x80"); // mov %rsp, %rbx; and $-128, %rsp
  EMIT(&a, "\xcc\xff\xd7");                 // int3; call *%rdi
  uncoil_jit_set_cfa(builder, EMIT(&a, "\x48\x89\xdc"), UNCOIL_RSP, 16); // mov %rbx, %rsp
  uncoil_jit_pop(builder, EMIT(&a, "\x5b"), UNCOIL_RBX);
  REQUIRE_OK(uncoil_jit_commit(builder, a.code, EMIT(&a, "\xc3")));

  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
  uint64_t vm_state[32];
  ((void (*)(void (*)(void), uint64_t *))a.code)(callee, vm_state);
  return 0;
}
