// Array backtraces repeat a past guess only where they would make it afresh: not when %rbp leads
// elsewhere, not once a provider covers the code, and not in uncoil_backtrace. That holds for
// the program's own code, and for code generated among its data.
//
// RUN: %cc -O0 %no_tables -c %S/Inputs/no-table.c -o %t.o
// RUN: %compile -O0 %s %t.o %link -o %t && %unwound --walks %t

#include <signal.h>
#include <sys/mman.h>
#include <uncoil/jit.h>

#include "Inputs/walks.h"

void call_without_table(int depth, void (*callee)(void));

static int guessed, exact;

static void on_signal(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  static struct walk walk;
  void *addresses[CAPACITY];
  walk_from_signal(context, &walk);
  for (int round = 0; round < 3; round++) {
    guessed = uncoil_backtrace_from(context, addresses, CAPACITY);
    require_same_addresses(&walk, addresses, guessed);
    REQUIRE(uncoil_backtrace_from(context, addresses, guessed - 1) == guessed - 1);
    exact = uncoil_backtrace(addresses, CAPACITY) - 2; /* The handler and the trampoline. */
  }
}

static uncoil_status end_here(void *data, const uncoil_provider_frame *frame,
                              uncoil_registers *caller) {
  (void)data, (void)frame, (void)caller;
  return UNCOIL_END_OF_STACK;
}

static void check(void) {
  raise(SIGUSR1);
  REQUIRE(guessed >= exact + 4);

  uint64_t *link = *(uint64_t **)__builtin_frame_address(0);
  const uint64_t return_address = link[1];
  link[1] = (uint64_t)check;
  raise(SIGUSR1);
  REQUIRE(guessed == exact);
  link[1] = return_address;

  const uncoil_provider provider = {.size = sizeof provider, .step = end_here};
  REQUIRE(uncoil_jit_add_provider((char *)__builtin_return_address(0) - 1, 1, "end", &provider) ==
          UNCOIL_OK);
  raise(SIGUSR1);
  REQUIRE(guessed == exact);
}

int main(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, NULL);
  /* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
  static _Alignas(4096) char generated[4096] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
  REQUIRE(mprotect(generated, sizeof generated, PROT_READ | PROT_EXEC) == 0);
  ((void (*)(void (*)(void)))generated)(check);
  call_without_table(3, check);
}
