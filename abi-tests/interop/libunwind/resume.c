// unw_set_reg changes the frame itself, and unw_resume goes on from it, through signal frames too.
//
// REQUIRES: x86_64
// RUN: %compile -O2 %s %link_ours -o %t
// RUN: %on_ours %t | FileCheck %s
// RUN: %on_ours UNCOIL_CACHE=off %t | FileCheck %s

// CHECK:      set and return: 11
// CHECK-NEXT: set and resume: 33
// CHECK-NEXT: landing pad: 1022
// CHECK-NEXT: past a fault: 55
// CHECK-NEXT: out of two handlers: 33
// CHECK-NEXT: on another stack

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "Inputs/unw.h"

/* hold(f) calls f with 5 in %rbx and two words of arguments pushed, and returns %rbx + %rax. Its
   landing pad adds %rdx and 1000, and expects those words to be gone. fault() returns %rcx + %xmm7
   + the carry flag + a word in the red zone, all set before its ud2. */
long hold(long (*callee)(void));
long fault(void);
extern const char hold_return[], hold_pad[];
__asm__(".text\n"
        "hold: .cfi_startproc\n"
        "  push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
        "  mov $5, %ebx\n"
        "  sub $16, %rsp; .cfi_def_cfa_offset 32; .cfi_escape 0x2e, 16\n"
        "  call *%rdi\n"
        "hold_return: add $16, %rsp; .cfi_def_cfa_offset 16; .cfi_escape 0x2e, 0\n"
        "  jmp 1f\n"
        "hold_pad: lea 1000(%rax, %rdx), %rax\n"
        "1: add %rbx, %rax\n"
        "  pop %rbx; .cfi_def_cfa_offset 8\n"
        "  ret; .cfi_endproc\n"
        "fault: .cfi_startproc\n"
        "  mov $10, %ecx; movq %rcx, %xmm7; movq $4, -8(%rsp); stc\n"
        "  ud2\n"
        "  movq %xmm7, %rax; adc %rcx, %rax; add -8(%rsp), %rax\n"
        "  ret; .cfi_endproc\n");

static enum { RETURN, RESUME, LAND } action;

static NOINLINE long change_holder(void) {
  __asm__ volatile("movl $99, %%ebx" ::: "rbx");
  ucontext_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == 0);
  while (register_of(&cursor, IP) != (uint64_t)hold_return)
    REQUIRE(unw_step(&cursor) == 1);
  REQUIRE(register_of(&cursor, BX) == 5);
  REQUIRE(unw_set_reg(&cursor, BX, 11) == 0 && register_of(&cursor, BX) == 11);
  if (action == RETURN)
    return 0;
  REQUIRE(unw_set_reg(&cursor, AX, action == LAND ? 7 : 22) == 0);
  if (action == LAND)
    REQUIRE(unw_set_reg(&cursor, DX, 4) == 0 && unw_set_reg(&cursor, IP, (uint64_t)hold_pad) == 0);
  unw_resume(&cursor);
  _exit(1);
}

static int faults;

/* Starts now from its own frame, and now from the kernel's context. */
static void skip_fault(int number, siginfo_t *information, void *kernels) {
  (void)number, (void)information;
  __asm__ volatile("pxor %%xmm7, %%xmm7" ::: "xmm7");
  ucontext_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  if (faults++ % 2 == 0) {
    REQUIRE(unw_init_local(&cursor, &context) == 0);
    REQUIRE(unw_step(&cursor) == 1 && unw_step(&cursor) == 1 && unw_is_signal_frame(&cursor));
  } else {
    REQUIRE(unw_init_local2(&cursor, kernels, 1) == 0);
  }
  REQUIRE(unw_set_reg(&cursor, IP, register_of(&cursor, IP) + 2) == 0);
  REQUIRE(unw_set_reg(&cursor, CX, 40) == 0);
  unw_resume(&cursor);
  _exit(1);
}

static void nest(int number) {
  number == SIGUSR1 ? (void)raise(SIGUSR2) : (void)change_holder();
  _exit(1);
}

static long raise_first(void) {
  raise(SIGUSR1);
  _exit(1);
}

static _Alignas(16) char other_stack[1 << 16];

static void start_task(void) {
  REQUIRE((char *)__builtin_frame_address(0) == other_stack + sizeof other_stack - 16);
  puts("on another stack");
  exit(0);
}

/* Its caller has arguments pushed, which must not be popped from the new stack. */
static long switch_stacks(void) {
  ucontext_t context;
  unw_cursor_t cursor;
  const uint64_t top = (uint64_t)other_stack + sizeof other_stack - 8;
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == 0 && unw_step(&cursor) == 1);
  REQUIRE(unw_set_reg(&cursor, IP, (uint64_t)start_task) == 0);
  REQUIRE(unw_set_reg(&cursor, SP, top) == 0 && register_of(&cursor, SP) == top);
  unw_resume(&cursor);
  _exit(1);
}

int main(void) {
  printf("set and return: %ld\n", hold(change_holder));
  action = RESUME;
  printf("set and resume: %ld\n", hold(change_holder));
  action = LAND;
  printf("landing pad: %ld\n", hold(change_holder));

  /* A second fault would be fatal, were the signal still blocked. */
  sigaction(SIGILL, &(struct sigaction){.sa_sigaction = skip_fault, .sa_flags = SA_SIGINFO}, NULL);
  REQUIRE(fault() == 55 && fault() == 55);
  printf("past a fault: %ld\n", fault());

  static char memory[1 << 16];
  stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
  sigaltstack(&stack, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = nest, .sa_flags = SA_ONSTACK}, NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = nest}, NULL);
  action = RESUME;
  printf("out of two handlers: %ld\n", hold(raise_first));
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  REQUIRE(!sigismember(&blocked, SIGUSR1) && !sigismember(&blocked, SIGUSR2));
  REQUIRE(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == 0);
  return (int)hold(switch_stacks);
}
