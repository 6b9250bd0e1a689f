// After a call through a bad pointer, a crash handler gets the caller and all above it. The pointer
// may be null, unmapped or point at data, and the call may take it from a register or from memory.
//
// RUN: %compile -O2 %s %link -o %t && %t | FileCheck %s
// CHECK-COUNT-32: wild: start stack-top table table table table table;

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#include "Inputs/walks.h"

/* Each has a frame pointer, which would lead past it. The target is at its argument. */
#define CALLER(name, call)                                                                         \
  void name(void *const *target);                                                                  \
  __asm__(".pushsection .text\n" #name ": .cfi_startproc\n"                                        \
          "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"                             \
          "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n" call "\n"                                 \
          "ud2; .cfi_endproc\n.popsection")

__attribute__((used)) static void *global_slot;
CALLER(by_register, "mov (%rdi), %rax; call *%rax");
CALLER(by_high_register, "mov (%rdi), %r12; call *%r12");
CALLER(by_pointer, "call *(%rdi)");
CALLER(by_near_slot, "lea 24(%rdi), %r13; call *-24(%r13)");
CALLER(by_far_slot, "lea -4000(%rdi), %rax; call *4000(%rax)");
CALLER(by_index, "mov $5, %r9d; call *-40(%rdi,%r9,8)");
CALLER(by_stack, "push (%rdi); push $0; call *8(%rsp)");
CALLER(by_global, "mov (%rdi), %rax; mov %rax, global_slot(%rip); call *global_slot(%rip)");

static sigjmp_buf recovery;
static void *target;

static void on_fault(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  static struct walk walk;
  walk_from_signal(context, &walk);
  print_walk("wild", &walk);
  REQUIRE(walk_value(&walk, 0, UNCOIL_RIP) == (uint64_t)target);
  REQUIRE(walk.end == UNCOIL_END_OF_STACK);
  void *addresses[CAPACITY];
  require_same_addresses(&walk, addresses, uncoil_backtrace_from(context, addresses, CAPACITY));
  siglongjmp(recovery, 1);
}

static NOINLINE void crash(void (*caller)(void *const *)) {
  if (sigsetjmp(recovery, 1) == 0)
    caller(&target);
}

int main(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  void (*const callers[])(void *const *) = {by_register, by_high_register, by_pointer, by_near_slot,
                                            by_far_slot, by_index,         by_stack,   by_global};
  void *const targets[] = {NULL, (void *)0xdead000, calloc(1, 64), "read-only data"};
  for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
    target = targets[i];
    for (size_t j = 0; j < sizeof callers / sizeof *callers; j++)
      crash(callers[j]);
  }
}
