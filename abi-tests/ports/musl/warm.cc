// Warm throws and backtraces make no system call and stay in the caches: in a plugin that a C program has
// opened, on the main thread and on another, and from a signal handler through musl's trampoline.
//
// REQUIRES: musl, x86_64
// RUN: %cxx -O2 %include -fPIC -shared -DPLUGIN %s %link -o %t.so
// RUN: echo 'void *dlopen(char *, int), *dlsym(void *, char *); \
// RUN:   int main(int n, char **v) { return ((int (*)(void))dlsym(dlopen(v[1], 2), "run"))(); }' > %t.c
// RUN: %cc %t.c -o %t.host && %unwound %t.host %t.so && %preloaded %t.host %t.so
// RUN: %cxx -O2 %include %s %link -o %t && %unwound %t
// RUN: %cxx -O2 %include %s -static %static_link -o %t && %unwound %t
// RUN: %cxx -O2 %include %s -static-pie %static_link -o %t && %unwound %t
#include <pthread.h>
#include <signal.h>
#include <uncoil.h>
#include <uncoil/trace.h>
#include <unwind.h>

#include "sandbox.h"

static void *expected;
static int destroyed, traces;

struct Guard {
  ~Guard() {
    destroyed++;
  }
};

// The frames are larger than a page, so a backtrace must know how far the stack goes.
[[gnu::noinline]] static void descend(int depth, void (*leaf)()) {
  const Guard guard;
  char space[5000];
  asm volatile("" ::"r"(space) : "memory");
  depth > 0 ? descend(depth - 1, leaf) : leaf();
}

static void on_trap(int) {
  void *addresses[32];
  const int count = uncoil_backtrace(addresses, 32);
  // This handler, the trampoline, the interrupted function, and then what that returns to.
  REQUIRE(count >= 9 && addresses[3] == expected);
  int frames = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context *, void *frames) { return ++*static_cast<int *>(frames), _URC_NO_REASON; },
      &frames);
  REQUIRE(frames == count);
  traces++;
}

[[gnu::noinline]] static void trap() {
  expected = __builtin_return_address(0);
  asm volatile("int3" ::: "memory");
}

[[gnu::noinline]] static void throw_and_trace() {
  destroyed = traces = 0;
  try {
    descend(4, [] { throw 1; });
  } catch (int) {
    descend(4, trap);
  }
  REQUIRE(destroyed == 10 && traces == 1);
}

static void *work(void *) {
  uint64_t misses = 0;
  for (volatile int round = 0; round < 100; round = round + 1) {
    if (round == 4) {
      // A join needs futex. A probe of memory is a futex call with this value.
      ENTER_SANDBOX(SANDBOX_KILL, ON_CALL_WITH(futex, 2, 0x6b1d93e7, SANDBOX_KILL),
                    ALLOW_CALL(futex), ALLOW_CALL(rt_sigreturn), ALLOW_CALL(rt_sigprocmask),
                    ALLOW_CALL(write), ALLOW_CALL(exit), ALLOW_CALL(exit_group), ALLOW_CALL(close),
                    ALLOW_CALL(fstat));
      misses = uncoil_count(UNCOIL_COUNT_CACHE_MISSES);
    }
    throw_and_trace();
  }
  // Each _Unwind_Backtrace ends in musl's code, and looks for its table again.
  REQUIRE(misses > 0 && uncoil_count(UNCOIL_COUNT_CACHE_MISSES) <= misses + 96);
  return nullptr;
}

extern "C" int run() {
  pthread_t thread;
  signal(SIGTRAP, on_trap);
  REQUIRE(pthread_create(&thread, nullptr, work, nullptr) == 0 &&
          pthread_join(thread, nullptr) == 0);
  work(nullptr);
  return 0;
}

#ifndef PLUGIN
int main() {
  return run();
}
#endif
