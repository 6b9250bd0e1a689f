// Exceptions in C++20 coroutines, and on the stack of a makecontext fiber.
//
// RUN: %each_toolchain

#include <coroutine>
#include <ucontext.h>

#include "Inputs/rounds.h"
#include "noisy.h"

struct Task {
  struct promise_type {
    Task get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_never initial_suspend() {
      return {};
    }
    std::suspend_always final_suspend() noexcept {
      return {};
    }
    void return_void() {}
    void unhandled_exception() {
      throw;
    }
  };
  std::coroutine_handle<promise_type> handle;
};

struct FailsOnResuming : std::suspend_always {
  int value;
  void await_resume() const {
    throw value;
  }
};

static Task work() {
  try {
    Noisy inner{"inside try"};
    co_await FailsOnResuming{{}, 1};
  } catch (int value) {
    printf("the coroutine caught %d\n", value);
  }
  co_await FailsOnResuming{{}, 2};
}

// CHECK:      ~inside try
// CHECK-NEXT: the coroutine caught 1
// CHECK-NEXT: its resumer caught 2
static void stackless() {
  const Task task = work();
  task.handle.resume();
  try {
    task.handle.resume();
  } catch (int value) {
    printf("its resumer caught %d\n", value);
  }
  task.handle.destroy();
}

static ucontext_t scheduler, fiber;

struct YieldsWhileUnwinding {
  ~YieldsWhileUnwinding() {
    swapcontext(&fiber, &scheduler);
  }
};

// The unwinder is not told where a fiber's stack ends, and must find out for each page.
__attribute__((noinline)) static void throw_from_far_below(int depth) {
  volatile char bytes[200] = {};
  if (depth == 0)
    throw 3;
  throw_from_far_below(depth - 1);
  bytes[0] = bytes[1];
}

static void fiber_main() {
  try {
    Noisy local{"on the fiber"};
    YieldsWhileUnwinding yields;
    throw_from_far_below(50);
  } catch (int value) {
    printf("the fiber caught %d\n", value);
  }
}

// The scheduler throws while the fiber's exception is suspended half-way.
// CHECK-NEXT: the scheduler caught 4
// CHECK-NEXT: ~on the fiber
// CHECK-NEXT: the fiber caught 3
static void stackful() {
  static char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, fiber_main, 0);
  swapcontext(&scheduler, &fiber);
  try {
    throw 4;
  } catch (int value) {
    printf("the scheduler caught %d\n", value);
  }
  swapcontext(&scheduler, &fiber);
}

static void scenario() {
  stackless();
  stackful();
}

int main() {
  in_rounds(scenario);
}
