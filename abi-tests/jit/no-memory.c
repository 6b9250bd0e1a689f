// Each allocation fails in turn. A commit then either works or registers nothing, a removal always
// works, and nothing leaks.
// RUN: %cc -O1 %include %s %link -o %t && %t | FileCheck %s
#include "Inputs/generated.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void __libc_free(void *block);

static long until_failure = -1; /* Just that one fails. */
static long live_blocks;

void *malloc(size_t size) {
  void *block = until_failure-- == 0 ? NULL : __libc_malloc(size);
  live_blocks += block != NULL;
  return block;
}

void free(void *block) {
  live_blocks -= block != NULL;
  __libc_free(block);
}

enum { SIZE = 256, NEIGHBOURS = 16 };
static uint8_t code[NEIGHBOURS + 1][SIZE];

static uncoil_status add_elaborate_function(void) {
  uncoil_jit_builder *builder = uncoil_jit_begin("elaborate");
  for (uint32_t i = 1; i < 100; i++) {
    uncoil_jit_allocate(builder, i, 16);
    uncoil_jit_line(builder, i, i % 2 != 0 ? "one.vm" : "other.vm", i);
    uncoil_jit_landing_pad(builder, 2 * i, 2 * i + 1, 250, UNCOIL_PAD_CATCH);
  }
  const uncoil_status status = uncoil_jit_commit(builder, code[0], SIZE);
  char name[16];
  const uncoil_status found = uncoil_jit_name(code[0], name, sizeof name, NULL);
  REQUIRE(status == UNCOIL_OK ? found == UNCOIL_OK
                              : status == UNCOIL_NO_MEMORY && found == UNCOIL_NOT_REGISTERED);
  return status;
}

static void fail_each_malloc(void) {
  const long blocks = live_blocks;
  int refused = 0;
  for (long failing = 0; until_failure < 0; failing++) {
    until_failure = failing;
    if (add_elaborate_function() == UNCOIL_OK) /* Only GDB needs the lines. */
      REQUIRE_OK(uncoil_jit_remove(code[0]));
    else
      refused++;
    REQUIRE(live_blocks == blocks);
  }
  until_failure = -1;
  printf("%d refused for the heap\n", refused);
}

static rlim_t mapped_bytes(void) {
  char text[64];
  FILE *file = fopen("/proc/self/statm", "r");
  REQUIRE(file != NULL && fgets(text, sizeof text, file) != NULL);
  fclose(file);
  return strtoul(text, NULL, 10) * 4096;
}

enum outcome { SHOWN = 10, WAITING, REFUSED };

/* With the neighbours there, adding merges GDB's objects and removing rewrites one. */
static enum outcome add_and_remove_within(rlim_t spare_bytes, int neighbours) {
  REQUIRE_OK(uncoil_jit_enable_gdb(1));
  for (int i = 1; i <= neighbours; i++)
    REQUIRE_OK(uncoil_jit_commit(uncoil_jit_begin("neighbour"), code[i], SIZE));
  struct rlimit limit;
  REQUIRE(getrlimit(RLIMIT_AS, &limit) == 0);
  REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){mapped_bytes() + spare_bytes, limit.rlim_max}) ==
          0);
  if (add_elaborate_function() != UNCOIL_OK)
    return REFUSED;
  const enum outcome outcome = uncoil_jit_flush_gdb() == UNCOIL_OK ? SHOWN : WAITING;
  for (int i = 0; i <= neighbours / 2; i++)
    REQUIRE_OK(uncoil_jit_remove(code[i]));
  REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
  REQUIRE_OK(uncoil_jit_flush_gdb());
  return outcome;
}

/* Each try is in a process of its own, since pages that were once mapped stay so. */
static void fail_each_mapping(int neighbours) {
  int outcomes[REFUSED + 1] = {0};
  for (rlim_t spare_bytes = 0; outcomes[SHOWN] == 0; spare_bytes += 1 << 16) {
    const pid_t child = fork();
    if (child == 0)
      _exit(add_and_remove_within(spare_bytes, neighbours));
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
    REQUIRE(WEXITSTATUS(status) >= SHOWN && WEXITSTATUS(status) <= REFUSED);
    outcomes[WEXITSTATUS(status)]++;
  }
  printf("%d refused, %d left waiting for GDB\n", outcomes[REFUSED], outcomes[WAITING]);
}

int main(void) {
  puts("start");                 /* The heap exists from here on. */
  fail_each_mapping(0);          // CHECK: {{^[1-9][0-9]*}} refused
  fail_each_mapping(NEIGHBOURS); // CHECK-NEXT: refused, {{[1-9][0-9]*}} left waiting for GDB
  fail_each_malloc();            // CHECK-NEXT: {{^[1-9][0-9]*}} refused for the heap
  return 0;
}
