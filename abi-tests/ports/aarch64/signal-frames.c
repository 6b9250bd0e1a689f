// A backtrace and a throw pass a signal frame, and then a leaf that has saved nothing, a function that
// keeps its return address in another register, or one that has signed it and not yet stored it. The
// interrupted registers are seen and restored, and each frame's CFA is libgcc's.
//
// REQUIRES: aarch64
// RUN: %cc -O2 %include %s -o %t && %same %t | FileCheck %s
// CHECK-COUNT-12: interrupted, CFA 176 past the context, x5 55, d9 131, then catcher, 0 wrong

#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "Inputs/catcher.h"
#include "require.h"

extern const char leaf[], moved[], just_signed[];
__asm__(".pushsection .text; .globl leaf, moved, just_signed\n"
        "leaf: .cfi_startproc; hint #34; mov x5, 55; ldr x0, [x0]; ret; .cfi_endproc\n"
        "moved: .cfi_startproc; hint #34; mov x15, x30; .cfi_register x30, x15; mov x30, 0\n"
        "mov x5, 55; ldr x0, [x0]; ret x15; .cfi_endproc\n"
        "just_signed: .cfi_startproc; hint #25; .cfi_negate_ra_state\n"
        "mov x5, 55; ldr x0, [x0]; hint #29; ret; .cfi_endproc\n"
        ".popsection");

static void *array[8];
static int depth, interrupted_depth;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *ucontext) {
  int is_interrupted;
  const uintptr_t ip = _Unwind_GetIPInfo(context, &is_interrupted);
  REQUIRE(depth == 0 || ip == (uintptr_t)array[depth]);
  if (is_interrupted) {
    printf("interrupted, CFA %ld past the context, x5 %lu, d9 %lu, ",
           _Unwind_GetCFA(context) - (uintptr_t)ucontext, _Unwind_GetGR(context, 5),
           _Unwind_GetGR(context, 73));
    interrupted_depth = depth;
  } else if (interrupted_depth != 0) {
    printf("then %s, ",
           _Unwind_GetRegionStart(context) == (uintptr_t)catcher ? "catcher" : "another");
    return _URC_NORMAL_STOP;
  }
  depth++;
  return _URC_NO_REASON;
}

static void on_fault(int signal, siginfo_t *info, void *ucontext) {
  (void)signal, (void)info;
  depth = interrupted_depth = 0;
  backtrace(array, 8);
  _Unwind_Backtrace(visit, ucontext);
  /* Only the context has their values now. */
  __asm__ volatile("movi d8, 0; movi d9, 0; movi d15, 0; mov x19, 0" ::: "d8", "d9", "d15", "x19");
  raise_something();
  abort();
}

int main(void) {
  static char other_stack[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
  const void *const functions[] = {leaf, moved, just_signed};
  for (int i = 0; i < 12; i++) {
    const int flags = SA_SIGINFO | SA_NODEFER | (i < 6 ? 0 : SA_ONSTACK);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = flags}, NULL);
    printf("%lu wrong\n", catcher(functions[i % 3], NULL));
  }
}
