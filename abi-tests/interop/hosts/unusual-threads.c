// A backtrace finds its thread's stack by glibc's descriptor. It is not misled by the values of a
// thread's keys, and does not read beyond a runtime's own small thread block.
//
// REQUIRES: x86_64, glibc
// RUN: %cc -O1 -D_GNU_SOURCE -pthread %include %s %link -Wl,-z,now -o %t
// RUN: %unwound --walks %t keys && %unwound --walks %t block

#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <uncoil.h>

#include "require.h"

enum { PART = 1 << 16 };

// A stack, a hole, another stack and another hole.
static char *memory;
static volatile int frames;

void count_frames(void) {
  frames = uncoil_backtrace((void *[16]){0}, 16);
}

// Its table finds its caller by %rbp, which it sets to its argument.
void count_frames_from(void *rbp);
__asm__(".pushsection .text\ncount_frames_from: .cfi_startproc; push %rbp; mov %rdi, %rbp\n"
        ".cfi_def_cfa %rbp, 16; call count_frames; pop %rbp; ret; .cfi_endproc\n.popsection");

static void lead_into_hole(void) {
  count_frames_from(memory + PART + 512);
  REQUIRE(frames == 2);
}

static void *fill_keys_and_walk(void *unused) {
  // Each pair of a key's serial number and value could pass for a base and a size, or the reverse.
  pthread_key_t key = 0;
  while (key < 31 && pthread_key_create(&key, NULL) == 0)
    pthread_setspecific(key, (void *)(key < 31 ? (uintptr_t)pthread_self() + 2304 : 5000));
  ucontext_t fiber, back;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = memory, .ss_size = PART};
  fiber.uc_link = &back;
  makecontext(&fiber, lead_into_hole, 0);
  swapcontext(&back, &fiber);
  return unused;
}

static int walk_on_own_thread(void *unused) {
  count_frames();
  return unused != NULL;
}

int main(int count, char **arguments) {
  memory = mmap(NULL, 4 * (size_t)PART, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *const second = memory + 2 * (size_t)PART;
  mprotect(memory, PART, PROT_READ | PROT_WRITE);
  mprotect(second, PART, PROT_READ | PROT_WRITE);
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, second, PART);
  REQUIRE(count == 2 && pthread_create(&thread, &attributes, fill_keys_and_walk, NULL) == 0);
  pthread_join(thread, NULL);
  if (strcmp(arguments[1], "keys") == 0)
    return 0;

  // By now uncoil knows where a real descriptor has its bounds. This block ends before there.
  void **block = (void **)(memory + PART) - 32;
  block[0] = block[2] = block;
  frames = 0;
  clone(walk_on_own_thread, block - 64, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_SETTLS,
        NULL, NULL, block, NULL);
  while (frames == 0)
    sched_yield();
  REQUIRE(frames == 3);
}
