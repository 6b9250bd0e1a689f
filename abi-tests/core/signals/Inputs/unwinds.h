// Each way to unwind, through frames that all change every callee-saved register.
#ifndef TESTS_UNWINDS_H
#define TESTS_UNWINDS_H

#include <pthread.h>
#include <stdio.h>

#include "require.h"
#include "single-step.h"

#define NOINLINE __attribute__((noinline))

inline volatile int cleanups;

struct Cleanup {
  ~Cleanup() {
    cleanups = cleanups + 1;
  }
};

template <int seed> __attribute__((always_inline)) inline void change_saved_registers() {
  asm volatile("mov %0, %%ebx; lea 1(%%rbx), %%r12; lea 2(%%rbx), %%r13\n"
               "lea 3(%%rbx), %%r14; lea 4(%%rbx), %%r15" ::"i"(seed << 8)
               : "rbx", "r12", "r13", "r14", "r15");
}

using Action = void (*)();

// The array gives this frame %rbp as its base; the others may use %rbp for anything.
NOINLINE inline void plain_frames(int count, Action action) {
  volatile char *array = static_cast<char *>(__builtin_alloca(16 + count % 2 * 16));
  change_saved_registers<1>();
  count > 1 ? plain_frames(count - 1, action) : action();
  array[0] = 0;
}

NOINLINE inline void frame_with_cleanup(int frames_below, Action action) {
  Cleanup local;
  change_saved_registers<2>();
  plain_frames(frames_below, action);
}

NOINLINE inline void frame_that_rethrows(int frames_below, Action action) {
  Cleanup local;
  change_saved_registers<3>();
  try {
    frame_with_cleanup(frames_below, action);
  } catch (...) {
    throw;
  }
}

NOINLINE inline void frame_that_catches(Action action) {
  change_saved_registers<4>();
  try {
    action();
  } catch (int) {
    return;
  }
  REQUIRE(!"caught");
}

NOINLINE inline void throw_now() {
  change_saved_registers<5>();
  throw 1;
}

// Needs -fnon-call-exceptions.
NOINLINE inline void fault() {
  static int *volatile nowhere;
  Cleanup local;
  change_saved_registers<6>();
  *nowhere = 0;
}

inline void throw_on_faults() {
  struct sigaction action = {};
  action.sa_sigaction = single_step_handler([](int, siginfo_t *, void *) { throw_now(); });
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  REQUIRE(sigaction(SIGSEGV, &action, nullptr) == 0);
}

// Runs `action`, which throws, under `observer`. Returns the number of cleanups.
inline int step_through_throw(step_observer *observer, Action action) {
  cleanups = 0;
  single_step_begin(observer);
  frame_that_catches(action);
  REQUIRE(single_step_end() > 500);
  return cleanups;
}

// Steps from the cancellation point to the last destructor: glibc then blocks all signals.
inline int step_through_cancellation(step_observer *observer) {
  const auto body = [](void *chosen) -> void * {
    struct StopStepping {
      ~StopStepping() {
        REQUIRE(single_step_end() > 500);
      }
    } last;
    pthread_cancel(pthread_self());
    single_step_begin(reinterpret_cast<step_observer *>(chosen));
    frame_that_rethrows(2, pthread_testcancel);
    return nullptr;
  };
  cleanups = 0;
  pthread_t thread;
  void *result;
  REQUIRE(pthread_create(&thread, nullptr, body, reinterpret_cast<void *>(observer)) == 0);
  REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
  return cleanups;
}

#endif
