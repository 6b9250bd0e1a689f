// Once warm, walks from a signal stack make no system call, on any thread, though the kernel's context
// is pages away. A context that leads to an unreadable stack is still checked.
//
// RUN: %compile -O2 %s %link -o %t && %unwound --walks %t

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "Inputs/walks.h"
#include "sandbox.h"

enum { STACK_BYTES = 1 << 16 };

static __thread volatile bool is_warm;
static bool probes_are_trapped;

static void on_probe(int number) {
  REQUIRE(number == SIGSYS && !is_warm);
}

static NOINLINE void walk_every_way(const ucontext_t *context) {
  static struct walk walk;
  void *addresses[CAPACITY];
  const int count = uncoil_backtrace(addresses, CAPACITY);
  walk_from_signal(context, &walk);
  require_same_addresses(&walk, addresses + 3, count - 3);
  require_same_addresses(&walk, addresses, uncoil_backtrace_from(context, addresses, CAPACITY));
}

static void on_signal(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  char pages[10000];
  __asm__ volatile("" ::"r"(pages));
  for (volatile int round = 0; round < 4; round++) {
    is_warm = round == 3;
    walk_every_way(context);
  }
  is_warm = false;

  if (probes_are_trapped) /* Then they have no answer. */
    return;
  ucontext_t astray = *(ucontext_t *)context;
  void *gone = mmap(NULL, STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  astray.uc_mcontext.gregs[REG_RSP] = astray.uc_mcontext.gregs[REG_RBP] = (greg_t)gone + 4096;
  REQUIRE(uncoil_backtrace_from(&astray, (void *[2]){0}, 2) == 1);
}

static void *sample(void *unused) {
  sigaltstack(&(stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES}, NULL);
  raise(SIGUSR1);
  return unused;
}

int main(void) {
  const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigaction(SIGUSR1, &action, NULL);
  sample(NULL);
  signal(SIGSYS, on_probe);
  probes_are_trapped = true;
  /* A probe is this operation, which nothing else here uses. */
  ENTER_SANDBOX(SANDBOX_ALLOW, ON_CALL_WITH(futex, 1, FUTEX_WAIT_PRIVATE, SANDBOX_TRAP));
  sample(NULL);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, sample, NULL) == 0 && pthread_join(thread, NULL) == 0);
}
