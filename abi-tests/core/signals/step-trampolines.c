// Backtraces are exact at each instruction of a signal's return: through glibc's trampoline, and
// through those that other runtimes install, which have no table and may directly follow a function
// that has one.
//
// RUN: %support/build-stepper %t.stepper.o
// RUN: %cc -O2 -D_GNU_SOURCE %include %s %t.stepper.o %link -o %t && %t | FileCheck %s

// CHECK:      glibc's: 2 steps in it
// CHECK-NEXT: after a function: 2 steps in it
// CHECK-NEXT: after padding: 2 steps in it

#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "require.h"
#include "single-step.h"

void trampoline_after_function(void), trampoline_after_padding(void);
__asm__(".pushsection .text\n"
        "  .cfi_startproc\n"
        "  ret\n"
        "  .cfi_endproc\n"
        "trampoline_after_function: movq $15, %rax; syscall\n"
        "  nop\n"
        "trampoline_after_padding: movl $15, %eax; syscall\n"
        ".popsection");

static struct {
  signal_handler *handler;
  uint64_t flags;
  void (*trampoline)(void);
  uint64_t mask;
} kernel_action;
static int steps_in_trampoline;

static void observe(ucontext_t *context, enum step_event event) {
  const uintptr_t address = context->uc_mcontext.gregs[REG_RIP];
  steps_in_trampoline += address - (uintptr_t)kernel_action.trampoline < 8;
  check_against_call_model(context, event);
}

static void mend_divisor(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  ((ucontext_t *)context)->uc_mcontext.gregs[REG_RCX] = 1;
}

static void try(const char *title, void (*trampoline)(void)) {
  kernel_action.trampoline = trampoline;
  REQUIRE(syscall(SYS_rt_sigaction, SIGFPE, &kernel_action, NULL, sizeof(uint64_t)) == 0);
  steps_in_trampoline = 0;
  single_step_begin(observe);
  __asm__ volatile("xor %%ecx, %%ecx; xor %%edx, %%edx; div %%ecx" ::: "rax", "rcx", "rdx");
  single_step_end();
  printf("%s: %d steps in it\n", title, steps_in_trampoline);
}

int main(void) {
  const struct sigaction action = {.sa_sigaction = single_step_handler(mend_divisor),
                                   .sa_flags = SA_SIGINFO};
  REQUIRE(sigaction(SIGFPE, &action, NULL) == 0);
  REQUIRE(syscall(SYS_rt_sigaction, SIGFPE, NULL, &kernel_action, sizeof(uint64_t)) == 0);
  try("glibc's", kernel_action.trampoline);
  try("after a function", trampoline_after_function);
  try("after padding", trampoline_after_padding);
}
