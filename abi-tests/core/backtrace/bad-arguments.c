// Bad arguments are refused, and errno is kept even when a probe fails.
//
// RUN: %compile -O2 %s %link -o %t && %t | FileCheck %s
// CHECK: all refused

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "Inputs/walks.h"

#define REFUSES(call) REQUIRE((call) == UNCOIL_INVALID_ARGUMENT)

static bool read_nothing(void *data, uint64_t address, void *out, size_t size) {
  (void)data, (void)address, (void)out, (void)size;
  return false;
}

static void check_arrays(const ucontext_t *context, const void *unreadable) {
  void *untouched = NULL;
  const int capacities[] = {0, -1, INT_MIN};
  for (size_t i = 0; i < sizeof capacities / sizeof *capacities; i++) {
    REQUIRE(uncoil_backtrace(&untouched, capacities[i]) == 0);
    REQUIRE(uncoil_backtrace_from(context, &untouched, capacities[i]) == 0);
  }
  REQUIRE(uncoil_backtrace(NULL, 8) == 0 && uncoil_backtrace_from(context, NULL, 8) == 0);
  REQUIRE(uncoil_backtrace_from(NULL, &untouched, 1) == 0);
  REQUIRE(uncoil_backtrace_from(unreadable, &untouched, 1) == 0 && untouched == NULL);
}

static void check_targets(void) {
  uncoil_cursor cursor;
  const uncoil_target target = {.size = sizeof target, .read = read_nothing};
  const uncoil_registers registers = {.known = 1 << UNCOIL_RIP | 1 << UNCOIL_RSP};
  REFUSES(uncoil_cursor_init_target(NULL, &registers, &target));
  REFUSES(uncoil_cursor_init_target(&cursor, NULL, &target));
  REFUSES(uncoil_cursor_init_target(&cursor, &registers, NULL));
  REFUSES(uncoil_cursor_init_target(&cursor, &registers, &(uncoil_target){.size = sizeof target}));
  REFUSES(uncoil_cursor_init_target(&cursor, &registers, &(uncoil_target){.read = read_nothing}));
  REFUSES(
      uncoil_cursor_init_target(&cursor, &(uncoil_registers){.known = 1 << UNCOIL_RIP}, &target));
  REFUSES(
      uncoil_cursor_init_target(&cursor, &(uncoil_registers){.known = 1 << UNCOIL_RSP}, &target));

  /* A later release's larger target is welcome, and flags are taken for what they mean. */
  const uncoil_target larger[2] = {{.size = sizeof larger, .read = read_nothing}};
  const uncoil_registers loose = {.known = UINT32_MAX, .interrupted = 7};
  REQUIRE(uncoil_cursor_init_target(&cursor, &loose, larger) == UNCOIL_OK);
  REQUIRE(uncoil_cursor_registers(&cursor)->known == (1 << UNCOIL_REGISTER_COUNT) - 1);
  REQUIRE(uncoil_cursor_registers(&cursor)->interrupted == 1);
}

/* A context may hold anything: here, each pair of bad or extreme values. */
static void check_junk_contexts(const void *unreadable) {
  const uint64_t values[] = {0,  1, (uint64_t)unreadable, (uint64_t)check_targets, INT64_MAX,
                             -8, -1};
  const size_t count = sizeof values / sizeof *values;
  for (size_t i = 0; i < count * count; i++) {
    ucontext_t context = {0};
    greg_t *registers = context.uc_mcontext.gregs;
    registers[REG_RIP] = (greg_t)values[i / count];
    registers[REG_RSP] = registers[REG_RBP] = (greg_t)values[i % count];
    static struct walk walk;
    walk_from_signal(&context, &walk);
    REQUIRE(walk.count == 1 && walk.end != UNCOIL_END_OF_STACK);
    void *addresses[CAPACITY];
    require_same_addresses(&walk, addresses, uncoil_backtrace_from(&context, addresses, CAPACITY));
  }
}

int main(void) {
  const void *unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ucontext_t context;
  getcontext(&context);
  errno = EDOM;
  uncoil_cursor cursor;
  REFUSES(uncoil_cursor_init(NULL));
  REFUSES(uncoil_cursor_init_signal(NULL, &context));
  REFUSES(uncoil_cursor_init_signal(&cursor, NULL));
  REFUSES(uncoil_cursor_init_signal(&cursor, unreadable));
  REFUSES(uncoil_cursor_step(NULL));
  check_arrays(&context, unreadable);
  check_targets();
  check_junk_contexts(unreadable);
  REQUIRE(errno == EDOM);
  puts("all refused");
}
