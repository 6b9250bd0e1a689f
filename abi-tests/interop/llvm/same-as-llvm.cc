// Our library and LLVM's, loaded into one process, walk from one context and agree on every frame.
// Ours stays within the smallest cursor and context that LLVM's headers give a program.
//
// REQUIRES: llvm-libunwind, x86_64
// RUN: %cc -O0 -fno-asynchronous-unwind-tables -fno-omit-frame-pointer -c \
// RUN:   %root/abi-tests/core/backtrace/Inputs/no-table.c -o %t.o
// RUN: for flags in -O2 "-O0 -no-pie"; do \
// RUN:   %cxx $flags -rdynamic -I%build/llvm/include -I%support %s %t.o -o %t && \
// RUN:   %unwound --walks %t %theirs %ours | FileCheck %s || exit 1; \
// RUN: done
// RUN: %unwound --walks UNCOIL_CACHE=off %t %theirs %ours | FileCheck %s

// CHECK:      main: 5 frames, 0 signals, {{[0-9]}} handlers, {{[3-5]}} names
// CHECK-NEXT: cleanups: 15 frames, 0 signals, {{1[0-9]}} handlers, {{1[3-5]}} names
// CHECK-NEXT: realigned: 6 frames
// CHECK-NEXT: thread: {{[3-5]}} frames
// CHECK-NEXT: nested signals: {{1[0-9]}} frames, 2 signals
// CHECK-NEXT: no table: 1 frames

#include <dlfcn.h>
#include <libunwind.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "require.h"

#define NOINLINE __attribute__((noinline))
#define STAY() __asm__ volatile("" ::: "memory")

extern "C" void call_without_table(int depth, void (*callee)());

static void *libraries[2];
static const char *title;

#define IN(side, name) ((decltype(&unw_##name))dlsym(libraries[side], "unw_" #name))
#define SAME(expression)                                                                           \
  ({                                                                                               \
    const auto on = [&](int side) { return (expression); };                                        \
    const auto theirs = on(0);                                                                     \
    REQUIRE(theirs == on(1));                                                                      \
    theirs;                                                                                        \
  })

template <class Inner> struct fenced {
  Inner inner;
  uint64_t fence = 0x600d;
};

static_assert(sizeof(unw_cursor_t) == 264 && sizeof(unw_context_t) == 168, "LLVM's least");

static unw_word_t same_register(unw_cursor_t *const *cursors, int number) {
  unw_word_t values[2] = {};
  SAME(IN(side, get_reg)(cursors[side], number, &values[side]));
  return SAME(values[side]);
}

static bool compare_procedures(unw_cursor_t *const *cursors) {
  unw_proc_info_t found[2];
  if (SAME(IN(side, get_proc_info)(cursors[side], &found[side])) != UNW_ESUCCESS)
    return false;
  /* LLVM's versions differ on the last field. */
  REQUIRE(memcmp(&found[0], &found[1], offsetof(unw_proc_info_t, extra)) == 0);
  return found[0].handler != 0 && found[0].lsda != 0;
}

/* LLVM sees only exported names, and we see the others too. */
static bool compare_names(unw_cursor_t *const *cursors) {
  char names[2][200];
  unw_word_t offsets[2];
  if (IN(0, get_proc_name)(cursors[0], names[0], 200, &offsets[0]) != UNW_ESUCCESS)
    return false;
  REQUIRE(IN(1, get_proc_name)(cursors[1], names[1], 200, &offsets[1]) == UNW_ESUCCESS);
  SAME(offsets[side]);
  /* The C library has several names for a function. */
  if (strstr(names[0], "main") == names[0] || strstr(names[0], "_Z") == names[0]) {
    REQUIRE(strcmp(names[0], names[1]) == 0);
    SAME(IN(side, get_proc_name)(cursors[side], names[side], 4, &offsets[side]));
    REQUIRE(strcmp(names[0], names[1]) == 0);
  }
  return true;
}

NOINLINE void compare() {
  fenced<unw_context_t> context;
  fenced<unw_cursor_t> ours;
  unw_cursor_t theirs[8];
  unw_cursor_t *const cursors[2] = {theirs, &ours.inner};
  IN(1, getcontext)(&context.inner);
  SAME(IN(side, init_local)(cursors[side], &context.inner));
  void *stepped[64];
  int frames = 0, signals = 0, handlers = 0, names = 0, status;
  do {
    const bool is_interrupted = SAME(IN(side, is_signal_frame)(cursors[side]));
    signals += is_interrupted;
    for (int number = -3; number <= UNW_X86_64_XMM0; number++)
      if (frames == 0 || is_interrupted || number < 0 || number == UNW_X86_64_RBX ||
          number == UNW_X86_64_RBP || number >= UNW_X86_64_R12)
        same_register(cursors, number);
    handlers += compare_procedures(cursors);
    names += compare_names(cursors);
    stepped[frames++] = (void *)same_register(cursors, UNW_REG_IP);
  } while ((status = SAME(IN(side, step)(cursors[side]))) > 0);
  same_register(cursors, UNW_REG_SP);
  compare_procedures(cursors);
  REQUIRE(status == 0 && SAME(IN(side, step)(cursors[side])) == 0);
  REQUIRE(context.fence == 0x600d && ours.fence == 0x600d);

  void *addresses[64];
  const int count = IN(1, backtrace)(addresses, 64);
  REQUIRE(same_register(cursors, UNW_REG_IP) == 0 ? count == frames : count > frames);
  REQUIRE(memcmp(addresses + 1, stepped + 1, (frames - 1) * sizeof *stepped) == 0);
  printf("%s: %d frames, %d signals, %d handlers, %d names\n", title, frames, signals, handlers,
         names);
}

static void compare_the_rest() {
  unw_context_t context[8];
  unw_cursor_t storage[2][8];
  unw_cursor_t *const cursors[2] = {storage[0], storage[1]};
  IN(0, getcontext)(context);
  SAME(IN(side, init_local)(cursors[side], context));
  for (int number = -3; number <= UNW_X86_64_XMM15 + 1; number++) {
    REQUIRE(strcmp(IN(0, regname)(cursors[0], number), IN(1, regname)(cursors[1], number)) == 0);
    unw_fpreg_t value;
    SAME(IN(side, is_fpreg)(cursors[side], number));
    SAME(IN(side, get_fpreg)(cursors[side], number, &value));
    SAME(IN(side, set_fpreg)(cursors[side], number, 1));
    SAME(IN(side, set_reg)(cursors[side], number, 100 + number));
    same_register(cursors, number);
  }
  REQUIRE(SAME(IN(side, set_reg)(cursors[side], UNW_REG_IP, 16)) == UNW_ESUCCESS);
  REQUIRE(!compare_procedures(cursors) && SAME(IN(side, step)(cursors[side])) == 0);
  char name[8];
  unw_word_t offset;
  SAME(IN(side, get_proc_name)(cursors[side], name, sizeof name, &offset));

  /* A crash handler makes such a cursor, for a function's first instruction. */
  const void *const stack[] = {__builtin_return_address(0)};
  SAME(IN(side, init_local)(cursors[side], context));
  SAME(IN(side, set_reg)(cursors[side], UNW_REG_SP, (unw_word_t)stack));
  SAME(IN(side, set_reg)(cursors[side], UNW_REG_IP, (unw_word_t)compare));
  compare_procedures(cursors);
  REQUIRE(SAME(IN(side, step)(cursors[side])) == 1);
  REQUIRE(same_register(cursors, UNW_REG_IP) == (unw_word_t)stack[0]);
}

NOINLINE void with_cleanups(int depth) {
  struct cleanup {
    ~cleanup() {
      STAY();
    }
  } cleanup;
  __asm__ volatile("movl %0, %%ebx; movl %0, %%r13d" ::"r"(depth) : "rbx", "r13");
  depth > 1 ? with_cleanups(depth - 1) : compare();
}

NOINLINE void realigned(int size) {
  alignas(64) char block[64];
  __asm__ volatile("" ::"r"(block), "r"(__builtin_alloca(size)) : "r12");
  compare();
  STAY();
}

static void on_signal(int number) {
  number == SIGUSR1 ? (void)raise(SIGUSR2) : compare();
  STAY();
}

int main(int, char **arguments) {
  for (int side = 0; side < 2; side++)
    REQUIRE((libraries[side] = dlopen(arguments[side + 1], RTLD_NOW)) != nullptr);
  REQUIRE(libraries[0] != libraries[1]);
  compare_the_rest();
  title = "main";
  compare();
  title = "cleanups";
  with_cleanups(10);
  title = "realigned";
  realigned(100);
  title = "thread";
  pthread_t thread;
  pthread_create(
      &thread, nullptr, [](void *unused) { return compare(), unused; }, nullptr);
  pthread_join(thread, nullptr);
  title = "nested signals";
  signal(SIGUSR1, on_signal);
  signal(SIGUSR2, on_signal);
  raise(SIGUSR1);
  title = "no table";
  call_without_table(3, compare);
}
