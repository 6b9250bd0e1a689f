// Interpreters push a return address and jump, so no call comes before it. A guess takes such an
// address only if the frame pointers hold beyond it, since a pointer to a function looks the same.
//
// RUN: %compile -O2 %s %link -o %t && %t | FileCheck %s

// CHECK-COUNT-8: pushed: start table frame-pointer frame-pointer table
// CHECK-NEXT:    deep: start table {{(frame-pointer ){10}table}}
// CHECK-NEXT:    goroutine: start frame-pointer; {{.*}}end of the stack
// CHECK-NEXT:    refused 5 links

#include <ucontext.h>

#include "Inputs/walks.h"

/* Enters itself `depth` times and then calls. It has no table. */
#define INTERPRETER(name, lead_in)                                                                 \
  void name(long depth, void (*callee)(void));                                                     \
  __asm__(".pushsection .text\n" #name ": push %rbp; mov %rsp, %rbp\n"                             \
          "dec %rdi; js 2f\n"                                                                      \
          "lea 1f(%rip), %rax; push %rax; lea " #name "(%rip), %r10\n" lead_in "\n"                \
          ".globl " #name "_return; " #name "_return:\n"                                           \
          "1: pop %rbp; ret\n"                                                                     \
          "2: call *%rsi; pop %rbp; ret\n.popsection")

INTERPRETER(by_register, "jmp *%r10");
INTERPRETER(by_table, "mov %r10, -8(%rsp); lea -8(%rsp), %r10; xor %ecx, %ecx; jmp *(%r10,%rcx,8)");
INTERPRETER(by_short_jump, "jmp by_short_jump");
INTERPRETER(by_long_jump, ".byte 0xe9; .long by_long_jump - . - 4");
INTERPRETER(by_return, "push %r10; ret");
INTERPRETER(after_traps, "jmp *%r10; .fill 12, 1, 0xcc");
INTERPRETER(after_nops, "jmp *%r10; .nops 8; .nops 8");
INTERPRETER(after_ud2, "jmp *%r10; .nops 8; ud2");

static struct walk walk;
static const char *title;

static void look(void) {
  uncoil_cursor cursor;
  uncoil_cursor_init(&cursor);
  walk_from(&cursor, &walk);
  print_walk(title, &walk);
  REQUIRE(walk.end == UNCOIL_END_OF_STACK);
}

static int frames_from(const uint64_t *link) {
  static const char code[] = "\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90";
  ucontext_t context = {0};
  context.uc_mcontext.gregs[REG_RIP] = (greg_t)&code[8];
  context.uc_mcontext.gregs[REG_RSP] = context.uc_mcontext.gregs[REG_RBP] = (greg_t)link;
  walk_from_signal(&context, &walk);
  return walk.count;
}

static NOINLINE void try_made_links(void) {
  static const char goexit[] = "\xcc\xcc\xcc\xcc\xcc\xcc\xcc\x90\xe8\1\0\0\0\x90\xcc";
  frames_from((const uint64_t[]){0, (uint64_t)&goexit[8]});
  print_walk("goroutine", &walk);

  static const char text[] = "no instruction ends here";
  static const char function[] = "\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc\x55\x48\x89\xe5";
  extern const char by_register_return[];
  const uint64_t pushed = (uint64_t)by_register_return;
  const uint64_t called = (uint64_t)__builtin_return_address(0);
  static uint64_t stack[4];
  const uint64_t next = (uint64_t)&stack[2];
  const uint64_t links[][4] = {
      {next, pushed, 0, called},                 /* This one is plausible. */
      {0, pushed, 0, called},                    /* Nothing lies beyond. */
      {(uint64_t)stack, pushed, 0, called},      /* A circle. */
      {next, pushed, 0, (uint64_t)&text[12]},    /* Data lies beyond. */
      {next, (uint64_t)&text[12], 0, called},    /* Data, whatever lies beyond. */
      {next, (uint64_t)&function[8], 0, called}, /* A pointer to a function. */
  };
  REQUIRE(frames_from(memcpy(stack, links[0], sizeof stack)) >= 3);
  int refused = 0;
  for (size_t i = 1; i < sizeof links / sizeof *links; i++)
    refused += frames_from(memcpy(stack, links[i], sizeof stack)) == 1;
  printf("refused %d links\n", refused);
}

int main(void) {
  void (*const interpreters[])(long, void (*)(void)) = {by_register,  by_table,  by_short_jump,
                                                        by_long_jump, by_return, after_traps,
                                                        after_nops,   after_ud2};
  title = "pushed";
  for (size_t i = 0; i < sizeof interpreters / sizeof *interpreters; i++)
    interpreters[i](1, look);
  title = "deep";
  by_table(9, look);
  try_made_links();
}
