// Throws and backtraces work on fibers and on signal stacks, and after a stack has overflowed.
//
// RUN: %cxx -O2 -fnon-call-exceptions %include %s %with_dropin -o %t
// RUN: %t | FileCheck %s
// RUN: %unwound UNCOIL_CACHE=off %t | FileCheck %s

// CHECK:      100 fibers on two threads: 400 cleanups
// CHECK-NEXT: fibers in the place of others: 40 cleanups
// CHECK-NEXT: signal stack below: 2 cleanups
// CHECK-NEXT: signal stack above: 2 cleanups
// CHECK-NEXT: overflow: every frame found

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <uncoil.h>
#include <unwind.h>

#include "Inputs/fiber.h"

#define NOINLINE __attribute__((noinline))

static int cleanups;

static int take_cleanups() {
  const int count = cleanups;
  cleanups = 0;
  return count;
}

// Each frame spans pages, so that the walk must probe.
NOINLINE static void with_cleanup(void (*callee)()) {
  struct Cleanup {
    volatile char padding[9000];
    ~Cleanup() {
      cleanups += padding[0];
    }
  } local;
  local.padding[0] = 1;
  callee();
}

NOINLINE static void catch_from(void (*callee)()) {
  try {
    with_cleanup(callee);
  } catch (int) {
    return;
  }
  REQUIRE(!"caught");
}

// A fiber's stack ends in no particular way, and nothing lies beyond it.
NOINLINE static void run_off_the_end() {
  static _Unwind_Exception exception;
  REQUIRE(_Unwind_RaiseException(&exception) == _URC_END_OF_STACK);
  void *addresses[8];
  REQUIRE(uncoil_backtrace(addresses, 8) <= 3 && addresses[1] == __builtin_return_address(0));
}

constexpr int kFibers = 100;
static ucontext_t fibers[kFibers], scheduler, *running;

static void fiber_body() {
  for (;;) {
    run_off_the_end();
    catch_from([] {
      with_cleanup([] {
        swapcontext(running, &scheduler);
        throw 1;
      });
    });
  }
}

static void *resume_each(void *) {
  for (ucontext_t &fiber : fibers)
    swapcontext(&scheduler, running = &fiber);
  return nullptr;
}

// There are more of them than a thread remembers ranges for.
static void migrate_fibers() {
  for (ucontext_t &fiber : fibers)
    (new Stack(1 << 16))->prepare(&fiber, fiber_body, nullptr);
  resume_each(nullptr);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, nullptr, resume_each, nullptr) == 0);
  pthread_join(thread, nullptr);
  resume_each(nullptr);
  printf("%d fibers on two threads: %d cleanups\n", kFibers, take_cleanups());
}

static void replace_fibers() {
  for (int i = 0; i < 40; i++)
    Stack((8 + i * 7 % 11) << 12).run([] {
      catch_from([] { throw 1; });
      run_off_the_end();
    });
  printf("fibers in the place of others: %d cleanups\n", take_cleanups());
}

static void throw_between(const char *title, const Stack &signal_stack, const Stack &own) {
  signal_stack.handle(SIGSEGV, [](int, siginfo_t *, void *) { with_cleanup([] { throw 1; }); });
  static int *volatile nowhere;
  own.run([] { catch_from([] { *nowhere = 0; }); });
  printf("signal stack %s: %d cleanups\n", title, take_cleanups());
}

static volatile int levels;

NOINLINE static void recurse() {
  volatile char padding[200];
  levels = levels + 1;
  padding[0] = 1;
  if (padding[0] != 0)
    recurse();
  padding[1] = 0;
}

// %rsp is in the guard page now.
static void on_overflow(int, siginfo_t *, void *context) {
  static void *addresses[4096];
  const int count = uncoil_backtrace_from(context, addresses, 4096);
  int recursive = 0;
  for (int i = 0; i < count; i++)
    recursive += addresses[i] == addresses[2];
  REQUIRE(levels > 200 && (recursive == levels || recursive == levels - 1));
  REQUIRE(uncoil_backtrace(addresses, 4096) == count + 2);
  puts("overflow: every frame found");
  fflush(stdout);
  exit(0);
}

int main() {
  migrate_fibers();
  replace_fibers();
  const Stack first(1 << 16), second(1 << 16);
  const Stack &low = first.low < second.low ? first : second;
  const Stack &high = first.low < second.low ? second : first;
  throw_between("below", low, high);
  throw_between("above", high, low);
  low.handle(SIGSEGV, on_overflow);
  high.run(recurse);
}
