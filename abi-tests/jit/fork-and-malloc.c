// An allocator such as jemalloc holds its lock across a fork, so nothing of ours that a fork waits
// for may be held while we allocate. At each of our allocations, another thread forks.
// RUN: %cc -O1 -pthread %include %s %link -o %t && %t | FileCheck %s
#include "Inputs/generated.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static _Thread_local bool is_watched;
static int forks;

static void *fork_and_wait(void *unused) {
  const pid_t child = fork();
  if (child == 0)
    _exit(0);
  REQUIRE(waitpid(child, NULL, 0) == child);
  return unused;
}

/* As if the allocator's fork handler had its lock: this call cannot go on until the fork is done. */
static void wait_for_a_fork(void) {
  if (!is_watched)
    return;
  is_watched = false;
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, fork_and_wait, NULL) == 0);
  pthread_join(thread, NULL);
  forks++;
  is_watched = true;
}

void *malloc(size_t size) {
  wait_for_a_fork();
  return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
  wait_for_a_fork();
  return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
  wait_for_a_fork();
  return __libc_realloc(block, size);
}

void free(void *block) {
  wait_for_a_fork();
  __libc_free(block);
}

static uncoil_status step(void *data, const uncoil_provider_frame *frame,
                          uncoil_registers *caller) {
  (void)data, (void)frame, (void)caller;
  return UNCOIL_END_OF_STACK;
}

int main(void) {
  enum { COUNT = 20 }; /* Enough for GDB's objects to be merged. */
  static uint8_t code[COUNT][RELAY_STRIDE];
  char file[400] = "";
  memset(file, 'f', sizeof file - 1);
  is_watched = true;
  REQUIRE_OK(uncoil_jit_enable_gdb(1));
  for (int i = 0; i < COUNT; i++) {
    uncoil_jit_builder *builder = describe_relay("f", 8);
    uncoil_jit_line(builder, 0, file, 1);
    uncoil_jit_landing_pad(builder, 1, 2, 3, UNCOIL_PAD_CATCH);
    REQUIRE_OK(uncoil_jit_commit(builder, code[i], RELAY_BYTES));
  }
  const uncoil_provider provider = {sizeof provider, .step = step};
  REQUIRE_OK(uncoil_jit_add_provider(code, 1, "p", &provider));
  REQUIRE_OK(uncoil_jit_remove_provider(code));
  for (int i = 0; i < COUNT; i++)
    REQUIRE_OK(uncoil_jit_remove(code[i]));
  is_watched = false;
  printf("%d forks\n", forks); // CHECK: {{^[1-9][0-9]+}} forks
  return 0;
}
