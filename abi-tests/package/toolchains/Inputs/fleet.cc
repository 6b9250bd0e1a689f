// What a server asks of its unwinder, printed so that two unwinders can be compared. Its arguments
// are plugins built from reloaded.cc.
#include <dlfcn.h>
#include <execinfo.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#include <exception>
#include <stdexcept>

#include "noisy.h"

[[gnu::noinline]] static void fail() {
  throw std::runtime_error("failure");
}

[[gnu::noinline]] static void descend(int depth, void (*function)()) {
  Noisy noisy{"frame"};
  depth > 1 ? descend(depth - 1, function) : function();
}

template <typename Body> static void attempt(const char *what, Body body) {
  try {
    body();
  } catch (const std::exception &error) {
    printf("%s: caught %s\n", what, error.what());
  }
}

static void rethrow() {
  try {
    fail();
  } catch (...) {
    std::rethrow_exception(std::current_exception());
  }
}

static void *wait_for_cancellation(void *barrier) {
  Noisy noisy{"cancelled"};
  pthread_barrier_wait(static_cast<pthread_barrier_t *>(barrier));
  for (;;)
    pause();
}

static void cancel_thread() {
  pthread_barrier_t barrier;
  pthread_t thread;
  void *result = nullptr;
  pthread_barrier_init(&barrier, nullptr, 2);
  if (pthread_create(&thread, nullptr, wait_for_cancellation, &barrier) != 0)
    abort();
  pthread_barrier_wait(&barrier);
  pthread_cancel(thread);
  pthread_join(thread, &result);
  printf("cancellation: %s\n", result == PTHREAD_CANCELED ? "joined" : "lost");
}

static void use_plugin(const char *path) {
  void *plugin = dlopen(path, RTLD_NOW);
  if (plugin == nullptr)
    abort();
  const auto call = reinterpret_cast<void (*)(void (*)())>(dlsym(plugin, "call_through"));
  for (int i = 0; i < 2; i++)
    attempt("plugin", [call] { call(fail); });
  dlclose(plugin);
}

static void trace_and_fail(int) {
  void *addresses[64];
  printf("signal: %d frames\n", backtrace(addresses, 64));
  fail();
}

static void fault() {
  static volatile int *volatile nowhere;
  *nowhere = 1;
}

static void run_fiber() {
  enum { STACK_BYTES = 1 << 18 };
  ucontext_t caller, fiber;
  getcontext(&fiber);
  fiber.uc_stack = {malloc(STACK_BYTES), 0, STACK_BYTES};
  fiber.uc_link = &caller;
  makecontext(
      &fiber, [] { attempt("fiber", [] { descend(2, fail); }); }, 0);
  swapcontext(&caller, &fiber);
  free(fiber.uc_stack.ss_sp);
}

// CHECK:         glibc [[GLIBC]]{{$}}
// CHECK-COUNT-3: ~frame
// CHECK-NEXT:    throw: caught failure
// CHECK:         rethrow: caught failure
// CHECK-NEXT:    ~cancelled
// CHECK-NEXT:    cancellation: joined
// CHECK-COUNT-4: plugin: caught failure
// CHECK-NEXT:    signal: {{[5-9]|1[0-9]}} frames
// CHECK:         signal: caught failure
// CHECK:         fiber: caught failure
int main(int argc, char **argv) {
  printf("glibc %s\n", gnu_get_libc_version());
  struct sigaction action = {};
  action.sa_handler = trace_and_fail;
  action.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &action, nullptr);
  // The later rounds find what the first has left in the caches.
  for (int round = 0; round < 3; round++) {
    attempt("throw", [] { descend(3, fail); });
    attempt("rethrow", [] { descend(1, rethrow); });
    cancel_thread();
    for (int i = 1; i < argc; i++)
      use_plugin(argv[i]);
    attempt("signal", [] { descend(2, fault); });
    run_fiber();
  }
}
