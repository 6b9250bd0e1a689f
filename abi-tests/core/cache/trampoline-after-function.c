// A signal at a function's last byte must not leave a site that is then taken for the signal
// trampoline which follows that function and has no FDE.
//
// RUN: %cc -O2 %s -o %t && %unwound --walks LD_PRELOAD=%dropin %t | FileCheck %s
// CHECK-COUNT-3: reaches main: 1
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

int main(void);
void trap_at_last_byte(void);
void trampoline(void);
__asm__(".text\n"
        "trap_at_last_byte: .cfi_startproc; int3; ret; .cfi_endproc\n"
        "trampoline: mov $15, %rax; syscall");

static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *context, void *seen) {
  *(int *)seen |= _Unwind_GetRegionStart(context) == (_Unwind_Ptr)main;
  return _URC_NO_REASON;
}

static void handler(int number) {
  int seen = 0;
  _Unwind_Backtrace(look_for_main, &seen);
  printf("signal %d reaches main: %d\n", number, seen);
}

int main(void) {
  enum { HAS_RESTORER = 0x04000000 };
  const struct {
    void (*handler)(int);
    long flags;
    void (*restorer)(void);
    long mask;
  } action = {handler, HAS_RESTORER, trampoline, 0};
  syscall(SYS_rt_sigaction, SIGUSR1, &action, NULL, sizeof action.mask);
  sigaction(SIGTRAP, &(struct sigaction){.sa_handler = handler}, NULL);
  raise(SIGUSR1);
  trap_at_last_byte();
  raise(SIGUSR1);
  return 0;
}
