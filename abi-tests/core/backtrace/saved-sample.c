// A profiler copies the registers and the stack, and unwinds the copy after the stack has gone. It
// gets what the live walk got; from a short copy, the frames that fit.
//
// RUN: %cc -O2 %no_tables -c %S/Inputs/no-table.c -o %t.o
// RUN: %compile -O2 %s %t.o %link -o %t && %t | FileCheck %s

// CHECK:      sample: start {{(table )+}}signal {{(table )+}}frame-pointer {{(table ?)+}};
// CHECK-NEXT: short copies: every length of walk
// CHECK-NEXT: by the target's tables: start table;
// CHECK-NEXT: the target's own error: start;
// CHECK-NEXT: an FDE outside its section: start;

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "Inputs/walks.h"

void call_without_table(int depth, void (*callee)(void));

enum { STACK_BYTES = 1 << 17 };

struct sample {
  uint64_t address;
  size_t size;
  char bytes[STACK_BYTES];
};

static char *stack;
static struct sample sample;
static struct walk live, later;

static bool read_sample(void *data, uint64_t address, void *out, size_t size) {
  const struct sample *copy = data;
  const uint64_t offset = address - copy->address;
  if (offset > copy->size || size > copy->size - offset)
    return false;
  memcpy(out, copy->bytes + offset, size);
  return true;
}

static void on_signal(int number, siginfo_t *information, void *context) {
  (void)information;
  if (number == SIGUSR1) {
    raise(SIGPROF);
    STAY();
    return;
  }
  walk_from_signal(context, &live);
  sample.address = walk_value(&live, 0, UNCOIL_RSP);
  sample.size = (uint64_t)stack + STACK_BYTES - sample.address;
  memcpy(sample.bytes, (void *)sample.address, sample.size);
}

static void be_interrupted(void) {
  raise(SIGUSR1);
  STAY();
}

static void *run(void *unused) {
  call_without_table(1, be_interrupted);
  return unused;
}

static void take_sample(void) {
  const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
  sigaction(SIGUSR1, &action, NULL);
  sigaction(SIGPROF, &action, NULL);
  stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, STACK_BYTES);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, &attributes, run, NULL) == 0 && pthread_join(thread, NULL) == 0);
  REQUIRE(mprotect(stack, STACK_BYTES, PROT_NONE) == 0);
}

static void walk_sample(void) {
  const uncoil_target target = {.size = sizeof target, .data = &sample, .read = read_sample};
  walk_from_target(&live.frames[0].registers, &target, &later);
  require_agreement(&later, &live);
  for (int i = 0; i < later.count; i++)
    REQUIRE(later.frames[i].registers.known == live.frames[i].registers.known);
}

static void walk_short_copies(void) {
  uint64_t lengths = 0;
  for (size_t whole = sample.size, size = 0; size <= whole; size += 8) {
    sample.size = size;
    walk_sample();
    lengths |= UINT64_C(1) << (later.count - 1);
    const bool would_guess = live.frames[later.count].found_by == UNCOIL_FOUND_BY_FRAME_POINTER;
    REQUIRE(later.end == (later.count == live.count ? UNCOIL_END_OF_STACK
                          : would_guess             ? UNCOIL_NO_TABLE
                                                    : UNCOIL_UNREADABLE_MEMORY));
  }
  REQUIRE(lengths == (UINT64_C(1) << live.count) - 1);
  puts("short copies: every length of walk");
}

/* A target that has nothing in common with this process: one function, at CODE, whose frame is 16
   bytes, and which has called itself once. */
enum { CODE = 0x1000, BIAS = 0x40000, STACK = 0x90000 };
static const uint8_t cie_and_fde[] = {
    20, 0, 0, 0, 0,  0, 0, 0, 1, 0,    1, 0x78, 16, 0x0c, 7, 16, 0x90, 1, 0, 0, 0, 0, 0, 0,
    20, 0, 0, 0, 28, 0, 0, 0, 0, 0x10, 0, 0,    0,  0,    0, 0,  0x20, 0, 0, 0, 0, 0, 0, 0};
static size_t fde_offset = 24;
static uncoil_status answer = UNCOIL_OK;

static uncoil_status find_fde(void *data, uint64_t address, uncoil_fde_location *out) {
  REQUIRE(data == &sample && out->section == NULL && address - (BIAS + CODE) < 0x20);
  out->section = cie_and_fde;
  out->section_size = sizeof cie_and_fde;
  out->fde_offset = fde_offset;
  out->load_bias = BIAS;
  return answer;
}

static void walk_foreign_target(const char *title, uncoil_status end) {
  const uint64_t words[] = {0, BIAS + CODE + 0x20, 0, 0};
  sample.address = STACK;
  sample.size = sizeof words;
  memcpy(sample.bytes, words, sizeof words);
  const uncoil_registers registers = {.value = {[UNCOIL_RIP] = BIAS + CODE, [UNCOIL_RSP] = STACK},
                                      .known = 1 << UNCOIL_RIP | 1 << UNCOIL_RSP,
                                      .interrupted = 1};
  const uncoil_target target = {sizeof target, &sample, read_sample, find_fde, NULL};
  walk_from_target(&registers, &target, &later);
  print_walk(title, &later);
  REQUIRE(later.end == end);
}

int main(void) {
  take_sample();
  walk_sample();
  print_walk("sample", &later);
  REQUIRE(later.count == live.count && later.end == UNCOIL_END_OF_STACK);
  walk_short_copies();

  walk_foreign_target("by the target's tables", UNCOIL_END_OF_STACK);
  REQUIRE(walk_value(&later, 1, UNCOIL_RSP) == STACK + 16 && later.frames[1].cfa == STACK + 32);
  answer = UNCOIL_NO_MEMORY;
  walk_foreign_target("the target's own error", UNCOIL_NO_MEMORY);
  answer = UNCOIL_OK;
  fde_offset = sizeof cie_and_fde;
  walk_foreign_target("an FDE outside its section", UNCOIL_BAD_TABLE);
}
