// Where there is no table the cursor follows the frame pointer, and says so. That is right at every
// instruction of a conventional function. A frame pointer that leads nowhere invents no frame.
//
// RUN: %support/build-stepper %t.stepper.o
// RUN: %compile -O2 -c %s -o %t.o
// RUN: for flags in -O0 "-O1 -fcf-protection"; do \
// RUN:   %cc $flags %no_tables %S/Inputs/no-table.c %t.o %t.stepper.o %link -o %t && \
// RUN:   %t | FileCheck %s || exit 1; \
// RUN: done

// CHECK:      guessed: start table frame-pointer frame-pointer table table table;
// CHECK-NEXT: stepped: {{[1-9][0-9]*}} by the stack's top, {{[1-9][0-9]*}} by the frame pointer
// CHECK-NEXT: refused 6 frame pointers

#include <sys/mman.h>

#include "Inputs/walks.h"
#include "single-step.h"

void call_without_table(int depth, void (*callee)(void));

static struct walk walk;

static void look(void) {
  uncoil_cursor cursor;
  uncoil_cursor_init(&cursor);
  walk_from(&cursor, &walk);
  print_walk("guessed", &walk);
  /* What the callee did with the other registers is not known. */
  REQUIRE(walk.frames[2].registers.known == (1 << UNCOIL_RIP | 1 << UNCOIL_RSP | 1 << UNCOIL_RBP));
  REQUIRE(walk.frames[1].cfa == walk_value(&walk, 2, UNCOIL_RSP));
  REQUIRE(walk.end == UNCOIL_END_OF_STACK);
}

static int steps_by[UNCOIL_FOUND_BY_STACK_TOP + 1];

static void check_step(ucontext_t *context, enum step_event event) {
  static uint64_t returns[CAPACITY];
  static int depth;
  walk_from_signal(context, &walk);
  while (event == STEP_FIRST && depth < walk.count - 1) {
    returns[depth] = walk_value(&walk, walk.count - 1 - depth, UNCOIL_RIP);
    depth++;
  }
  if (event == STEP_CALL)
    returns[depth++] = *(uint64_t *)context->uc_mcontext.gregs[REG_RSP];
  depth -= event == STEP_RETURN;
  REQUIRE(walk.count == depth + 1);
  for (int i = 0; i < depth; i++)
    REQUIRE(walk_value(&walk, depth - i, UNCOIL_RIP) == returns[i]);
  void *addresses[CAPACITY];
  require_same_addresses(&walk, addresses, uncoil_backtrace_from(context, addresses, CAPACITY));
  steps_by[walk.frames[1].found_by]++;
}

static void do_nothing(void) {}

/* The frames found from the middle of a function that has no table. */
static int frames_from(const uint64_t *sp, uint64_t rbp) {
  static const char code[] = "\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90";
  ucontext_t context = {0};
  context.uc_mcontext.gregs[REG_RIP] = (greg_t)&code[8];
  context.uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
  context.uc_mcontext.gregs[REG_RBP] = (greg_t)rbp;
  walk_from_signal(&context, &walk);
  REQUIRE(walk.count > 1 || (walk.end == UNCOIL_NO_TABLE && walk.frames[0].cfa == 0));
  return walk.count;
}

static NOINLINE int refuse_frame_pointers(void) {
  enum { PAGE_WORDS = 512, SP = 16 };
  uint64_t *stack = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mprotect(stack + PAGE_WORDS, 4096, PROT_NONE) == 0);
  stack[1] = stack[SP + 3] = (uint64_t)__builtin_return_address(0);
  REQUIRE(frames_from(stack + SP, (uint64_t)&stack[SP + 2]) > 1); /* This one is plausible. */
  stack[SP + 5] = (uint64_t)&stack[SP + 100];
  stack[SP + 7] = (uint64_t)&stack[PAGE_WORDS + 100];
  const uint64_t implausible[] = {
      0,
      (uint64_t)&stack[0],          /* Below %rsp. */
      (uint64_t)&stack[SP + 2] + 1, /* Misaligned. */
      (uint64_t)&stack[SP + 4],     /* Returns to where no call is. */
      (uint64_t)&stack[SP + 6],     /* Returns to nothing. */
      (uint64_t)&stack[PAGE_WORDS], /* Unreadable. */
  };
  int refused = 0;
  for (size_t i = 0; i < sizeof implausible / sizeof *implausible; i++)
    refused += frames_from(stack + SP, implausible[i]) == 1;
  return refused;
}

int main(void) {
  call_without_table(2, look);
  single_step_begin(check_step);
  call_without_table(2, do_nothing);
  single_step_end();
  printf("stepped: %d by the stack's top, %d by the frame pointer\n",
         steps_by[UNCOIL_FOUND_BY_STACK_TOP], steps_by[UNCOIL_FOUND_BY_FRAME_POINTER]);
  printf("refused %d frame pointers\n", refuse_frame_pointers());
}
