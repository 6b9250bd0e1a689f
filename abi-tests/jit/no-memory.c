// Each allocation fails in turn. A commit then either works or registers nothing, a removal always
// works, and nothing leaks.
// RUN: %cc -O1 %include %s %link -o %t && %t | FileCheck %s
#include "Inputs/generated.h"

#include <sys/resource.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static long until_failure = -1; /* Just that one fails. */
static long live_blocks;

static void *counted(void *block) {
  live_blocks += block != NULL;
  return block;
}

void *malloc(size_t size) {
  return until_failure-- == 0 ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size) {
  return until_failure-- == 0 ? NULL : counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size) {
  if (block == NULL)
    return until_failure-- == 0 ? NULL : counted(__libc_malloc(size));
  return until_failure-- == 0 ? NULL : __libc_realloc(block, size);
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

/* With the neighbours there, adding merges GDB's objects and removing rewrites one. */
static bool reaches_allocation(long failing, int *refused) {
  for (int i = 1; i <= NEIGHBOURS; i++)
    REQUIRE_OK(uncoil_jit_commit(uncoil_jit_begin("neighbour"), code[i], SIZE));
  until_failure = failing;
  if (add_elaborate_function() == UNCOIL_OK)
    REQUIRE_OK(uncoil_jit_remove(code[0]));
  else
    ++*refused;
  const bool reached = until_failure < 0;
  until_failure = -1;
  REQUIRE_OK(uncoil_jit_flush_gdb());
  for (int i = 1; i <= NEIGHBOURS; i++)
    REQUIRE_OK(uncoil_jit_remove(code[i]));
  return reached;
}

static void with_no_address_space(void) {
  struct rlimit limit;
  REQUIRE(getrlimit(RLIMIT_AS, &limit) == 0);
  REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max}) == 0);
  const uncoil_status status = add_elaborate_function();
  REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
  puts(uncoil_status_text(status));
}

int main(void) {
  puts("start");           /* The heap exists from here on. */
  with_no_address_space(); // CHECK: out of memory

  REQUIRE_OK(uncoil_jit_enable_gdb(1));
  int refused = 0;
  reaches_allocation(-1, &refused);
  const long blocks = live_blocks;
  long failing = 0;
  for (; reaches_allocation(failing, &refused); failing++)
    REQUIRE(live_blocks == blocks);
  // CHECK-NEXT: {{[1-9][0-9]+}} allocations, {{[1-9][0-9]*}} commits refused
  printf("%ld allocations, %d commits refused\n", failing, refused);
  return 0;
}
