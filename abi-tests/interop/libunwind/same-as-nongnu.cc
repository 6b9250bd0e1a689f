// Both libraries, loaded into one process, walk from one context and agree on every frame.
//
// REQUIRES: nongnu, x86_64
// RUN: %cc -O0 -fno-asynchronous-unwind-tables -fno-omit-frame-pointer -c \
// RUN:   %root/abi-tests/core/backtrace/Inputs/no-table.c -o %t.o
// RUN: for flags in -O2 "-O0 -no-pie"; do \
// RUN:   %cxx $flags %include %s %t.o -o %t && \
// RUN:   %unwound --walks %t %nongnu %ours | FileCheck %s || exit 1; \
// RUN: done
// RUN: %unwound --walks UNCOIL_CACHE=off %t %nongnu %ours | FileCheck %s
// RUN: %unwound --walks LD_PRELOAD=%dropin %t %nongnu %ours | FileCheck %s

// CHECK:      main: 5 frames, 0 signals, {{[0-9]}} handlers
// CHECK-NEXT: cleanups: 15 frames, 0 signals, {{1[0-9]}} handlers
// CHECK-NEXT: realigned: 6 frames
// CHECK-NEXT: qsort: {{[7-9]|1[0-9]}} frames
// CHECK-NEXT: thread: {{[3-5]}} frames
// CHECK-NEXT: nested signals: {{1[0-9]}} frames, 2 signals
// CHECK-NEXT: signal stack: {{1[0-9]}} frames, 2 signals
// CHECK-NEXT: no table: 8 frames

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "Inputs/unw.h"

extern "C" void call_without_table(int depth, void (*callee)());

static void *libraries[2];
static const char *title;
static bool all_have_tables = true;

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define IN(side, prefix, name) ((decltype(&unw_##name))dlsym(libraries[side], prefix #name))
#define L(side, name) IN(side, "_ULx86_64_", name)
#define SAME(expression)                                                                           \
  ({                                                                                               \
    const auto on = [&](int side) { return (expression); };                                        \
    const auto theirs = on(0);                                                                     \
    REQUIRE(theirs == on(1));                                                                      \
    theirs;                                                                                        \
  })

static void compare_registers(unw_cursor_t *cursors, bool is_in_context) {
  for (int number = 0; number <= CFA + 1; number++) {
    const bool is_position = number == IP || number == SP || number == CFA;
    const bool is_saved = number == BX || number == BP || (number >= R12 && number <= IP);
    /* Past a frame pointer, nongnu's %rsp is wrong. */
    if (!all_have_tables && number != IP)
      continue;
    uint64_t values[2] = {};
    unw_save_loc_t places[2];
    SAME(L(side, get_reg)(&cursors[side], number, &values[side]));
    if (is_position || is_saved || is_in_context)
      SAME(values[side]);
    /* Elsewhere, nongnu gives the place of an older %rsp. */
    if (number == SP && !is_in_context)
      continue;
    SAME(L(side, get_save_loc)(&cursors[side], number, &places[side]));
    if (SAME(places[side].type) != 0)
      REQUIRE(*(uint64_t *)SAME(places[side].address) == values[1]);
  }
}

/* Before 1.8, nongnu names an address after the nearest symbol, and misses debug files. So only the
   names in this program are compared there. For a short buffer it gives two codes, by its version. */
static void compare_names(unw_cursor_t *cursors) {
  uint64_t ip;
  Dl_info place, own;
  L(1, get_reg)(&cursors[1], IP, &ip);
  if (dlsym(libraries[0], "_ULx86_64_get_elf_filename") == nullptr &&
      (dladdr((void *)ip, &place) == 0 || dladdr(libraries, &own) == 0 ||
       place.dli_fbase != own.dli_fbase))
    return;
  char names[2][200] = {};
  uint64_t offsets[2];
  if (SAME(L(side, get_proc_name)(&cursors[side], names[side], 200, &offsets[side])) != 0)
    return;
  REQUIRE(strcmp(names[0], names[1]) == 0);
  SAME(offsets[side]);
  REQUIRE(L(1, get_proc_name)(&cursors[1], names[1], 4, &offsets[1]) == E_NOMEM);
  REQUIRE(strncmp(names[0], names[1], 3) == 0 && names[1][3] == '\0');
}

static bool compare_procedures(const unw_cursor_t *originals) {
  unw_cursor_t cursors[2] = {originals[0], originals[1]};
  unw_proc_info_t found[2];
  SAME(L(side, get_proc_info)(&cursors[side], &found[side]));
  REQUIRE(memcmp(&found[0], &found[1], offsetof(unw_proc_info_t, info_size)) == 0);
  if (found[0].end != found[0].start + 1)
    SAME(L(side, is_signal_frame)(&cursors[side]));
  return found[0].handler != 0 && found[0].lsda != 0;
}

static NOINLINE void compare() {
  ucontext_t context;
  unw_cursor_t cursors[2];
  IN(1, "_Ux86_64_", getcontext)(&context);
  SAME(L(side, init_local)(&cursors[side], &context));
  void *stepped[64];
  int frames = 0, signals = 0, handlers = 0, status;
  do {
    const bool follows_signal = SAME(L(side, is_signal_frame)(&cursors[side]));
    signals += follows_signal;
    compare_registers(cursors, frames == 0 || follows_signal);
    compare_names(cursors);
    handlers += compare_procedures(cursors);
    L(0, get_reg)(&cursors[0], IP, (uint64_t *)&stepped[frames++]);
  } while ((status = SAME(L(side, step)(&cursors[side]))) > 0);
  uint64_t last;
  REQUIRE(status == 0 && SAME((L(side, get_reg)(&cursors[side], IP, &last), last)) == 0);

  for (int round = 0; round < 3; round++) {
    void *addresses[64];
    REQUIRE(IN(1, "unw_", backtrace)(addresses, 64) == frames);
    REQUIRE(memcmp(addresses + 1, stepped + 1, (frames - 1) * sizeof *stepped) == 0);
    REQUIRE(IN(1, "unw_", backtrace2)(addresses, 64, &context, 0) == frames);
    REQUIRE(memcmp(addresses, stepped, frames * sizeof *stepped) == 0);
    REQUIRE(IN(1, "unw_", backtrace2)(addresses, 64, nullptr, 0) == frames);
  }
  printf("%s: %d frames, %d signals, %d handlers\n", title, frames, signals, handlers);
}

static void compare_the_rest() {
  for (int number = 0; number <= CFA + 1; number++) {
    REQUIRE(strcmp(IN(0, "_Ux86_64_", regname)(number), IN(1, "_Ux86_64_", regname)(number)) == 0);
    SAME(IN(side, "_Ux86_64_", is_fpreg)(number));
  }
  for (int error = -12; error < 2; error++)
    REQUIRE(strcmp(IN(0, "_Ux86_64_", strerror)(error), IN(1, "_Ux86_64_", strerror)(error)) == 0);
  ucontext_t context;
  unw_cursor_t cursors[2];
  IN(0, "_Ux86_64_", getcontext)(&context);
  REQUIRE(SAME(L(side, init_local2)(&cursors[side], &context, 2)) == E_INVAL);
  REQUIRE(SAME(L(side, init_local2)(&cursors[side], &context, 1)) == 0);
  REQUIRE(SAME(L(side, set_reg)(&cursors[side], CFA, 1)) == E_READONLY);
  REQUIRE(SAME(L(side, set_reg)(&cursors[side], CFA + 1, 1)) == E_BADREG);
  long double value = 0;
  SAME(L(side, get_fpreg)(&cursors[side], CFA, &value));
  SAME(L(side, set_fpreg)(&cursors[side], CFA, value));
  const auto space = [](int side) {
    return *(void **)dlsym(libraries[side], "_ULx86_64_local_addr_space");
  };
  unw_proc_info_t found[2];
  SAME(L(side, get_proc_info_by_ip)(space(side), (uint64_t)compare + 1, &found[side], nullptr));
  REQUIRE(SAME(found[side].start) == (uint64_t)compare);
  REQUIRE(SAME(L(side, get_proc_info_by_ip)(space(side), 16, &found[side], nullptr)) == E_NOINFO);
  SAME(L(side, set_caching_policy)(space(side), 1));
  SAME(L(side, set_cache_size)(space(side), 1024, 0));
  SAME(L(side, set_cache_size)(space(side), 1024, 1));
}

static NOINLINE void with_cleanups(int depth) {
  struct cleanup {
    ~cleanup() {
      STAY();
    }
  } cleanup;
  __asm__ volatile("movl %0, %%ebx; movl %0, %%r13d" ::"r"(depth) : "rbx", "r13");
  depth > 1 ? with_cleanups(depth - 1) : compare();
}

static NOINLINE void realigned(int size) {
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
  title = "qsort";
  int pair[2] = {};
  qsort(pair, 2, sizeof *pair, [](const void *, const void *) { return compare(), 0; });
  title = "thread";
  pthread_t thread;
  pthread_create(
      &thread, nullptr, [](void *unused) { return compare(), unused; }, nullptr);
  pthread_join(thread, nullptr);

  title = "nested signals";
  struct sigaction action = {};
  action.sa_handler = on_signal;
  sigaction(SIGUSR1, &action, nullptr);
  sigaction(SIGUSR2, &action, nullptr);
  raise(SIGUSR1);
  title = "signal stack";
  const stack_t stack = {malloc(1 << 17), 0, 1 << 17};
  sigaltstack(&stack, nullptr);
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR2, &action, nullptr);
  raise(SIGUSR1);

  title = "no table";
  all_have_tables = false;
  __asm__ volatile("" ::"r"(__builtin_frame_address(0)));
  call_without_table(3, compare);
}
