// The cursor says why a walk ended, and the array forms give the frames before that.
//
// RUN: %compile -O2 %s %link -o %t && %t | FileCheck %s
// RUN: %unwound --walks UNCOIL_CACHE=off %t | FileCheck %s
// CHECK: 10 endings

#include <signal.h>

#include "Inputs/walks.h"

/* A function that traps, below a frame that is described by `rules` and may spoil its stack. */
#define ENDING(name, begin, rules, end)                                                            \
  void name(void);                                                                                 \
  __asm__(".pushsection .text\n" #name ": " begin "\n"                                             \
          "push %rbp; mov 8(%rsp), %r11; xor %ebp, %ebp\n" rules "\n"                              \
          "call trap; mov %r11, 8(%rsp); pop %rbp; ret\n" end "\n.popsection")
#define DESCRIBED(name, rules)                                                                     \
  ENDING(name, ".cfi_startproc", ".cfi_def_cfa_offset 16; " rules, ".cfi_endproc")

__asm__(".pushsection .text\ntrap: .cfi_startproc; .cfi_undefined %rcx; int3; ret; "
        ".cfi_endproc\n.popsection");
DESCRIBED(undefined_return, ".cfi_undefined %rip");
DESCRIBED(zero_return, "movq $0, 8(%rsp)");
DESCRIBED(junk_return, "movq $0x1234, 8(%rsp)");
ENDING(no_table, "", "", "");
ENDING(no_rules, ".cfi_startproc simple", "", ".cfi_endproc");
DESCRIBED(nothing_to_restore, ".cfi_escape 0x0b");        /* DW_CFA_restore_state */
DESCRIBED(empty_expression, ".cfi_escape 0x0f, 1, 0x13"); /* The CFA is DW_OP_drop. */
DESCRIBED(unreadable_frame, ".cfi_def_cfa %rbp, 16");
DESCRIBED(scratch_register, ".cfi_def_cfa %rcx, 16"); /* `trap` has a rule that loses it. */
DESCRIBED(circle, ".cfi_def_cfa_offset 0");

static const struct {
  void (*function)(void);
  uncoil_status end;
} endings[] = {
    {undefined_return, UNCOIL_END_OF_STACK},
    {zero_return, UNCOIL_END_OF_STACK},
    {junk_return, UNCOIL_BAD_ADDRESS},
    {no_table, UNCOIL_NO_TABLE},
    {no_rules, UNCOIL_NO_RULES},
    {nothing_to_restore, UNCOIL_BAD_TABLE},
    {empty_expression, UNCOIL_BAD_EXPRESSION},
    {unreadable_frame, UNCOIL_UNREADABLE_MEMORY},
    {scratch_register, UNCOIL_REGISTER_LOST},
    {circle, UNCOIL_NO_PROGRESS},
};
static volatile size_t current;

static void on_trap(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  static struct walk walk;
  walk_from_signal(context, &walk);
  print_walk("found", &walk);
  fflush(stdout);
  REQUIRE(walk.count == 2 && walk.end == endings[current].end);
  void *addresses[CAPACITY];
  require_same_addresses(&walk, addresses, uncoil_backtrace_from(context, addresses, CAPACITY));
  require_same_addresses(&walk, addresses + 2, uncoil_backtrace(addresses, CAPACITY) - 2);
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
  for (; current < sizeof endings / sizeof *endings; current++)
    endings[current].function();
  printf("%zu endings\n", current);
}
