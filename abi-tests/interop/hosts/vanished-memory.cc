// Memory that a walk has read once may be gone by the next. A corrupt frame that points at it ends
// the walk with an error, whether it was a fiber's stack, a signal stack, another thread's, or just
// a page that an earlier corrupt frame led to. libgcc_s crashes here.
//
// RUN: %cxx -O1 -fno-omit-frame-pointer -pthread %include %s -o %t && %preloaded %t | FileCheck %s
// CHECK:      fiber: stopped, stopped
// CHECK-NEXT: signal: stopped, stopped
// CHECK-NEXT: thread: stopped, stopped
// CHECK-NEXT: wrong CFA: stopped, stopped
// CHECK-NEXT: next to a fiber: stopped

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

#include "require.h"

enum { STACK_BYTES = 1 << 17 };

static char *map(size_t size) {
  return static_cast<char *>(
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

[[gnu::noinline]] static _Unwind_Reason_Code trace() {
  const auto next = [](_Unwind_Context *, void *) { return _URC_NO_REASON; };
  const volatile _Unwind_Reason_Code result = _Unwind_Backtrace(next, nullptr);
  return result;
}

[[gnu::noinline]] static const char *trace_with_frame_pointer(void *junk) {
  void *volatile *saved = static_cast<void **>(__builtin_frame_address(0)), *real = *saved;
  *saved = junk;
  const _Unwind_Reason_Code result = trace();
  *saved = real;
  return result == _URC_FATAL_PHASE1_ERROR ? "stopped" : "went on";
}

static char *visited;

static void unwind_here() {
  char space[9000];
  visited = space + sizeof space / 2;
  for (int i = 0; i < 3; i++) {
    try {
      throw 1;
    } catch (int) {
      trace();
    }
  }
}

static void on_fiber(char *stack, void (*body)()) {
  ucontext_t fiber, back;
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, STACK_BYTES};
  fiber.uc_link = &back;
  makecontext(&fiber, body, 0);
  swapcontext(&back, &fiber);
}

static void on_signal_stack(char *stack) {
  const stack_t given = {stack, 0, STACK_BYTES}, none = {nullptr, SS_DISABLE, 0};
  struct sigaction action = {};
  action.sa_handler = [](int) { unwind_here(); };
  action.sa_flags = SA_ONSTACK;
  REQUIRE(sigaltstack(&given, nullptr) == 0 && sigaction(SIGUSR1, &action, nullptr) == 0);
  REQUIRE(raise(SIGUSR1) == 0 && sigaltstack(&none, nullptr) == 0);
}

static void on_thread(char *stack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, STACK_BYTES);
  pthread_t thread;
  const auto start = [](void *data) { return unwind_here(), data; };
  REQUIRE(pthread_create(&thread, &attributes, start, nullptr) == 0);
  REQUIRE(pthread_join(thread, nullptr) == 0);
}

static void by_wrong_cfa(char *pages) {
  visited = pages + STACK_BYTES / 2;
  for (int i = 0; i < 3; i++)
    trace_with_frame_pointer(visited);
}

static void check(const char *name, void (*visit)(char *)) {
  char *pages = map(STACK_BYTES);
  visit(pages);
  REQUIRE(mprotect(pages, STACK_BYTES, PROT_NONE) == 0);
  printf("%s: %s, ", name, trace_with_frame_pointer(visited));
  REQUIRE(mprotect(pages, STACK_BYTES, PROT_READ | PROT_WRITE) == 0);
  visit(pages);
  REQUIRE(munmap(pages, STACK_BYTES) == 0);
  puts(trace_with_frame_pointer(visited));
}

// The page lies just above the running stack, where a real frame might.
static void lose_next_page() {
  for (int i = 0; i < 3; i++)
    trace_with_frame_pointer(visited + 64);
  REQUIRE(munmap(visited, 4096) == 0);
  printf("next to a fiber: %s\n", trace_with_frame_pointer(visited + 64));
}

int main() {
  check("fiber", [](char *stack) { on_fiber(stack, unwind_here); });
  check("signal", on_signal_stack);
  check("thread", on_thread);
  check("wrong CFA", by_wrong_cfa);
  char *stack = map(STACK_BYTES + 4096);
  visited = stack + STACK_BYTES;
  on_fiber(stack, lose_next_page);
}
