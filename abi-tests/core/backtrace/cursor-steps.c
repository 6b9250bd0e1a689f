// The cursor gives each frame's address, SP, CFA and registers, and how it was found.
//
// RUN: %compile -O2 %s %link -o %t && %t | FileCheck %s
// RUN: %unwound --walks UNCOIL_CACHE=off %t | FileCheck %s

// CHECK:      calls: start table table table table table table;
// CHECK-NEXT: in the handler: start table signal table table table table table;
// CHECK-NEXT: from the context: start table table table table table;

#include <signal.h>

#include "Inputs/walks.h"

/* Each register in `outer` is 0x100 plus its DWARF number, and in `inner` 0x200 plus it. */
void outer(void (*leaf)(void));
extern const char in_outer[], in_inner[], after_trap[];
__asm__(".pushsection .text\n"
        ".macro begin_frame base\n"
        "  .cfi_startproc\n"
        "  .irp name, rbx, rbp, r12, r13, r14, r15, rdi\n"
        "  push %\\name; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %\\name, 0\n"
        "  .endr\n"
        "  .cfi_undefined %rdi\n"
        "  mov $\\base+3, %ebx; mov $\\base+6, %ebp\n"
        "  .irp number, 12, 13, 14, 15\n"
        "  mov $\\base+\\number, %r\\number\n"
        "  .endr\n"
        ".endm\n"
        ".macro end_frame\n"
        "  .irp name, rdi, r15, r14, r13, r12, rbp, rbx\n"
        "  pop %\\name; .cfi_adjust_cfa_offset -8\n"
        "  .endr\n"
        "  ret; .cfi_endproc\n"
        ".endm\n"
        "outer: begin_frame 0x100; call inner\n"
        "in_outer: end_frame\n"
        "inner: begin_frame 0x200; test %rdi, %rdi; jz 1f; call *%rdi\n"
        "in_inner: jmp after_trap\n"
        "1: mov $0x200, %eax; mov $0x201, %edx; mov $0x202, %ecx; mov $0x204, %esi\n"
        "  mov $0x205, %edi\n"
        "  .irp number, 8, 9, 10, 11\n"
        "  mov $0x200+\\number, %r\\number\n"
        "  .endr\n"
        "  int3\n"
        "after_trap: end_frame\n"
        ".popsection");

enum {
  POSITION = 1 << UNCOIL_RIP | 1 << UNCOIL_RSP,
  CALLEE_SAVED = 1 << UNCOIL_RBX | 1 << UNCOIL_RBP | 0xf << UNCOIL_R12,
  ALL = (1 << UNCOIL_REGISTER_COUNT) - 1,
  FRAME_BYTES = 64
};

static void check_frame(const struct walked_frame *frame, const char *address, uint32_t known,
                        uint64_t base) {
  const uncoil_registers *registers = &frame->registers;
  REQUIRE(registers->value[UNCOIL_RIP] == (uint64_t)address && registers->known == known);
  REQUIRE(registers->interrupted == (known == ALL));
  REQUIRE(frame->cfa == registers->value[UNCOIL_RSP] + FRAME_BYTES);
  for (int number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    REQUIRE(((known & ~POSITION) >> number & 1) == 0 || registers->value[number] == base + number);
}

static void check_walk(const char *title, const struct walk *walk, int inner, bool trapped) {
  check_frame(&walk->frames[inner], trapped ? after_trap : in_inner,
              trapped ? ALL : POSITION | CALLEE_SAVED, 0x200);
  check_frame(&walk->frames[inner + 1], in_outer, POSITION | CALLEE_SAVED, 0x100);
  for (int i = inner; i + 1 < walk->count; i++) {
    REQUIRE(walk->frames[i].cfa == walk_value(walk, i + 1, UNCOIL_RSP));
    REQUIRE(((uint64_t *)walk->frames[i].cfa)[-1] == walk_value(walk, i + 1, UNCOIL_RIP));
  }
  REQUIRE(walk->end == UNCOIL_END_OF_STACK);
  print_walk(title, walk);
}

static struct walk walk;

static void leaf(void) {
  uncoil_cursor cursor;
  REQUIRE(uncoil_cursor_init(&cursor) == UNCOIL_OK);
  REQUIRE(uncoil_cursor_cfa(&cursor) == (uint64_t)__builtin_dwarf_cfa());
  uint64_t sp;
  __asm__ volatile("mov %%rsp, %0" : "=r"(sp));
  REQUIRE(uncoil_cursor_sp(&cursor) == sp);

  uncoil_cursor copy = cursor; /* It stands alone: the original may move, or go. */
  REQUIRE(uncoil_cursor_step(&cursor) == UNCOIL_OK);
  memset(&cursor, 0xff, sizeof cursor);
  STAY();
  walk_from(&copy, &walk);
  check_walk("calls", &walk, 1, false);
}

static void on_trap(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  uncoil_cursor cursor;
  REQUIRE(uncoil_cursor_init(&cursor) == UNCOIL_OK);
  walk_from(&cursor, &walk);
  check_walk("in the handler", &walk, 2, true);
  walk_from_signal(context, &walk);
  check_walk("from the context", &walk, 0, true);
}

int main(void) {
  outer(leaf);
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
  outer(NULL);
  return 0;
}
