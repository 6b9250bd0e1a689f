// A stack between two pages that cannot be touched, and a way to run on it.
#ifndef TESTS_FIBER_H
#define TESTS_FIBER_H

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "require.h"

struct Stack {
  static constexpr size_t kGuard = 4096;
  char *low;
  size_t size;

  explicit Stack(size_t bytes) : size(bytes) {
    void *pages = mmap(nullptr, size + 2 * kGuard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    low = static_cast<char *>(pages) + kGuard;
    REQUIRE(pages != MAP_FAILED && mprotect(low, size, PROT_READ | PROT_WRITE) == 0);
  }
  ~Stack() {
    munmap(low - kGuard, size + 2 * kGuard);
  }

  void prepare(ucontext_t *fiber, void (*body)(), ucontext_t *afterwards) const {
    getcontext(fiber);
    fiber->uc_stack = {low, 0, size};
    fiber->uc_link = afterwards;
    makecontext(fiber, body, 0);
  }
  void run(void (*body)()) const {
    ucontext_t fiber, caller;
    prepare(&fiber, body, &caller);
    swapcontext(&caller, &fiber);
  }
  void handle(int number, void (*handler)(int, siginfo_t *, void *)) const {
    const stack_t stack = {low, 0, size};
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    REQUIRE(sigaltstack(&stack, nullptr) == 0 && sigaction(number, &action, nullptr) == 0);
  }
};

#endif
