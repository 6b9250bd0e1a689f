// Signal handlers, fibers and threads.
#include "../harness/harness.h"

#include <pthread.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

static _Alignas(16) char other_stack[1 << 18];

// GNU: A throw leaves a signal handler, and runs the interrupted frame's cleanup.
// This is how -fnon-call-exceptions works.
TEST(throw_from_signal_handler) {
  interrupted.role = CLEANS_UP;
  run_through(&interrupted, raise_exception);
  say_landing(&interrupted);
  say_landing(&outer);
  // CHECK: interrupted landed intact
  // CHECK: outer landed intact
}

// GNU: An interrupted frame has the rules at its very address, not those one byte before.
TEST(signal_at_new_row) {
  run_through(&at_new_row, raise_exception);
  say_landing(&outer);
  // CHECK: outer landed intact
}

// GNU: The interrupted frame itself can catch.
TEST(catch_in_interrupted_frame) {
  interrupted.role = CATCHES;
  run_through(&interrupted, raise_exception);
  say_landing(&interrupted);
  // CHECK: interrupted landed intact
}

// GNU: A backtrace leaves a signal handler.
TEST(backtrace_from_signal_handler) {
  run_through(&interrupted, trace_frames);
  // CHECK: interrupted
  // CHECK: inner
  // CHECK: middle
  // CHECK: outer
}

// GNU: A throw leaves a signal handler that runs on an alternate stack.
TEST(throw_from_alternate_stack) {
  const stack_t stack = {.ss_sp = other_stack, .ss_size = sizeof other_stack};
  need(sigaltstack(&stack, NULL) == 0, "an alternate stack");
  run_through(&interrupted, raise_exception);
  say_landing(&outer);
  // CHECK: outer landed intact
}

static void catch_and_then_miss(void) {
  run(raise_exception);
  say_landing(&outer);
  outer.role = PASSES;
  run(raise_exception);
}

// GNU: Throws work on a makecontext fiber, whose stack has an end of its own.
TEST(throw_on_fiber) {
  static ucontext_t home, fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
  fiber.uc_link = &home;
  makecontext(&fiber, catch_and_then_miss, 0);
  swapcontext(&home, &fiber);
  // CHECK: outer landed intact
  // CHECK: returned END_OF_STACK
}

static void in_thread(void *(*body)(void *), bool cancel) {
  pthread_t thread;
  need(pthread_create(&thread, NULL, body, NULL) == 0, "a thread");
  if (cancel)
    pthread_cancel(thread);
  pthread_join(thread, NULL);
  say("joined");
}

static void *throw_in_thread(void *unused) {
  catch_and_then_miss();
  return unused;
}

// GNU: Throws work in a thread, whose stack has an end of its own.
TEST(throw_in_a_thread) {
  in_thread(throw_in_thread, false);
  // CHECK: outer landed intact
  // CHECK: returned END_OF_STACK
  // CHECK: joined
}

static void say_cleanup(void *unused) {
  (void)unused;
  say("cleanup");
}

static void *exit_with_cleanup(void *unused) {
  pthread_cleanup_push(say_cleanup, NULL);
  pthread_exit(unused);
  pthread_cleanup_pop(false);
}

// glibc: pthread_exit runs cleanups.
// glibc opens libgcc_s.so.1 by name to do it, so an unwinder must be that file or work beside it.
TEST(pthread_exit_cleans_up) {
  in_thread(exit_with_cleanup, false);
  // CHECK: cleanup
  // CHECK: joined
}

static void *wait_with_cleanup(void *unused) {
  pthread_cleanup_push(say_cleanup, NULL);
  pause();
  pthread_cleanup_pop(false);
  return unused;
}

// glibc: pthread_cancel runs cleanups.
// As for pthread_exit, libgcc_s.so.1 drives this.
TEST(pthread_cancel_cleans_up) {
  in_thread(wait_with_cleanup, true);
  // CHECK: cleanup
  // CHECK: joined
}

static int levels_left;

static void descend(void) {
  if (levels_left-- > 0)
    descend();
  else
    raise_exception();
}

// GNU: A throw crosses 10,000 frames.
TEST(deep_stack) {
  // CPU-SECONDS: 3
  levels_left = 10000;
  run(descend);
  say_landing(&outer);
  // CHECK: outer landed intact
}
