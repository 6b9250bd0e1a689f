// uncoil_backtrace gives what glibc's backtrace() gives, at every capacity. So does the form that
// starts from a signal's context. Linked as here, glibc's own function uses the system's libgcc_s.
//
// RUN: %cc -O2 %no_tables -c %S/Inputs/no-table.c -o %t.o
// RUN: %cc -O0 -shared -fPIC %S/Inputs/no-table.c -o %t.so
// RUN: %compile -O2 %s %t.o %link -o %t && %t %t.so | FileCheck %s
// RUN: %unwound --walks UNCOIL_CACHE=off %t %t.so | FileCheck %s
// RUN: %compile -O0 -no-pie %s %t.o %link -o %t && %t %t.so | FileCheck %s

// CHECK:      main: 5 frames
// CHECK-NEXT: recursion: 45 frames
// CHECK-NEXT: qsort: {{[7-9]|1[0-9]}} frames
// CHECK-NEXT: thread: {{[3-5]}} frames
// CHECK-NEXT: nested signals: {{1[0-9]}} frames
// CHECK-NEXT: signal stack: {{1[0-9]}} frames
// CHECK-NEXT: loaded later: 8 frames
// CHECK-NEXT: wide frames: 7 frames
// CHECK-NEXT: fiber: {{[23]}} frames
// CHECK-NEXT: no table: {{[23]}} frames
// CHECK-NEXT: exit: {{[6-9]}} frames

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#include "Inputs/walks.h"

void call_without_table(int depth, void (*callee)(void));

static const char *volatile title;
static int (*glibc_backtrace)(void **, int);

/* One call site serves both, so that even the first addresses are equal. */
static NOINLINE void compare(void) {
  int (*const volatile ways[])(void **, int) = {glibc_backtrace, uncoil_backtrace};
  int counts[2];
  for (int capacity = 0; capacity <= CAPACITY; capacity++) {
    void *addresses[2][CAPACITY + 1] = {{0}};
    for (volatile int way = 0; way < 2; way++)
      counts[way] = ways[way](addresses[way], capacity);
    REQUIRE(counts[0] == counts[1] && memcmp(addresses[0], addresses[1], sizeof *addresses) == 0);
  }
  printf("%s: %d frames\n", title, counts[0]);
}

static NOINLINE void recurse(int depth) {
  depth > 1 ? recurse(depth - 1) : compare();
  STAY();
}

static int compare_in_sort(const void *left, const void *right) {
  compare();
  return left < right;
}

static void *compare_in_thread(void *unused) {
  compare();
  return unused;
}

static void on_signal(int number, siginfo_t *information, void *context) {
  (void)information;
  number == SIGUSR1 ? (void)raise(SIGUSR2) : compare();
  void *expected[CAPACITY];
  void *found[CAPACITY];
  const int count = glibc_backtrace(expected, CAPACITY) - 2; /* The handler and the trampoline. */
  for (int capacity = 0; capacity <= count + 1; capacity++) {
    const int wanted = capacity < count ? capacity : count;
    found[wanted] = NULL;
    REQUIRE(uncoil_backtrace_from(context, found, capacity) == wanted && found[wanted] == NULL);
    REQUIRE(memcmp(found, expected + 2, wanted * sizeof *found) == 0);
  }
  REQUIRE((greg_t)found[0] == ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]);
}

static void compare_in_fiber(void) {
  static char stack[1 << 16];
  ucontext_t fiber, caller;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &caller;
  makecontext(&fiber, compare, 0);
  swapcontext(&caller, &fiber);
}

/* Too wide for a byte of slots, and then for a word of the dense table. */
static NOINLINE void wide_frame(void) {
  char block[3000];
  __asm__ volatile("" ::"r"(block));
  compare();
  STAY();
}

static NOINLINE void through_wide_frames(void) {
  char block[40000];
  __asm__ volatile("" ::"r"(block));
  wide_frame();
  STAY();
}

int main(int count, char **arguments) {
  glibc_backtrace = dlsym(dlopen("libc.so.6", RTLD_NOW), "backtrace");
  title = "main";
  compare();
  REQUIRE(dlsym(dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_NOLOAD), "uncoil_backtrace") == NULL);
  title = "recursion";
  recurse(40);
  title = "qsort";
  qsort((int[2]){0}, 2, sizeof(int), compare_in_sort);
  title = "thread";
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, compare_in_thread, NULL) == 0);
  pthread_join(thread, NULL);
  title = "nested signals";
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
  sigaction(SIGUSR1, &action, NULL);
  sigaction(SIGUSR2, &action, NULL);
  raise(SIGUSR1);
  title = "signal stack";
  static char signal_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  action.sa_flags |= SA_ONSTACK;
  sigaction(SIGUSR2, &action, NULL);
  raise(SIGUSR1);
  title = "loaded later";
  void (*const call_in_library)(int, void (*)(void)) =
      dlsym(dlopen(arguments[count - 1], RTLD_NOW), "call_without_table");
  call_in_library(3, compare);
  title = "wide frames";
  through_wide_frames();
  title = "fiber";
  compare_in_fiber();
  title = "no table";
  call_without_table(3, compare);
  title = "exit";
  atexit(compare);
}
