// A makecontext stack to call functions on.
#pragma once

#include <sys/mman.h>
#include <ucontext.h>

#include "harness.h"

class Fiber {
public:
  Fiber() : stack(mmap(nullptr, kSize, PROT_READ | PROT_WRITE, kMapping, -1, 0)) {
    require(stack != MAP_FAILED, "a stack for the fiber");
  }
  Fiber(const Fiber &) = delete;
  ~Fiber() {
    munmap(stack, kSize);
  }

  double call(double (*function)()) {
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = {stack, 0, kSize};
    callee.uc_link = &caller;
    makecontext(&callee, enter, 0);
    pending = function;
    swapcontext(&caller, &callee);
    return result;
  }

private:
  static constexpr size_t kSize = 1 << 20;
  static constexpr int kMapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK;
  static inline thread_local double (*pending)();
  static inline thread_local double result;
  void *stack;

  static void enter() {
    result = pending();
  }
};
