// std::terminate is called where the language says, however often the same path is taken.
//
// RUN: %each_toolchain
// CHECK-NOT: {{~.*|caught}}
// CHECK:     terminated: noexcept
// CHECK-NOT: {{~.*|caught}}
// CHECK:     terminated: throwing destructor
// CHECK-NOT: {{~.*|caught}}
// CHECK:     terminated: no handler
// CHECK-NOT: {{~.*|caught}}

#include <exception>
#include <setjmp.h>

#include "Inputs/rounds.h"
#include "noisy.h"

static void (*volatile fail)() = [] { throw 1; };

__attribute__((noinline)) static void promises_not_to_throw() noexcept {
  fail();
}

struct ThrowsWhenDestroyed {
  ~ThrowsWhenDestroyed() noexcept(false) {
    fail();
  }
};

static void break_promise() {
  try {
    Noisy local{"beyond noexcept"};
    promises_not_to_throw();
  } catch (...) {
    puts("caught");
  }
}

static void throw_twice() {
  try {
    ThrowsWhenDestroyed local;
    fail();
  } catch (...) {
    puts("caught");
  }
}

// When the search fails, no cleanup may run.
static void find_no_handler() {
  Noisy local{"with no handler"};
  fail();
}

static jmp_buf after_terminate;

__attribute__((noinline)) static void expect_terminate(const char *name, void (*scenario)()) {
  if (setjmp(after_terminate) == 0)
    scenario();
  else
    printf("terminated: %s\n", name);
}

static void scenario() {
  std::set_terminate([] { longjmp(after_terminate, 1); });
  expect_terminate("noexcept", break_promise);
  expect_terminate("throwing destructor", throw_twice);
  expect_terminate("no handler", find_no_handler);
}

int main() {
  in_rounds(scenario);
}
