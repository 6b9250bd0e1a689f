// Past code with no table, a frame pointer gives the caller but not its stack pointer, since the link
// may be anywhere in a frame. The walk goes on from the caller's own link; and if it has none, ends
// there rather than invent frames. An interrupted leaf with no table is left by x30.
//
// REQUIRES: aarch64
// RUN: %cc -O1 -rdynamic %include %s %link -o %t && %unwound --walks %t | FileCheck %s
// CHECK-COUNT-2: {{^}}walk tableless with_link main ?
// CHECK-COUNT-2: {{^}}walk tableless without_link{{$}}
// CHECK:         {{^}}tableless_leaf tableless with_link main ?

#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <uncoil/trace.h>

#include "require.h"

void with_link(void (*callee)(void)), without_link(void (*callee)(void)), tableless_leaf(void);
#define FUNCTION(name, body)                                                                       \
  ".globl " name "; .type " name ", %function\n" name ": hint #34; " body "\n.size " name          \
  ", . - " name "\n"
/* The first fills its frame with what looks like a return address. */
__asm__(".pushsection .text\n" FUNCTION(
    "tableless",
    "stp x29, x30, [sp, -64]!; mov x29, sp; stp x30, x30, [sp, 16]\n"
    "stp x30, x30, [sp, 32]; stp x30, x30, [sp, 48]; blr x0; ldp x29, x30, [sp], 64; ret")
            FUNCTION("tableless_leaf", "mov x1, 0; ldr x0, [x1]; ret")
                FUNCTION("with_link",
                         ".cfi_startproc; stp x29, x30, [sp, -48]!; .cfi_def_cfa_offset 48\n"
                         ".cfi_offset x29, -48; .cfi_offset x30, -40; mov x29, sp; bl tableless\n"
                         "ldp x29, x30, [sp], 48; ret; .cfi_endproc")
                    FUNCTION("without_link",
                             ".cfi_startproc; str x30, [sp, -16]!; .cfi_def_cfa_offset 16\n"
                             ".cfi_offset x30, -16; bl tableless; ldr x30, [sp], 16; ret; "
                             ".cfi_endproc") ".popsection");

static void print_name(uintptr_t address, int depth) {
  Dl_info info;
  printf("%s%s", depth == 0 ? "" : " ",
         dladdr((void *)(address - 1), &info) && info.dli_sname ? info.dli_sname : "?");
}

void walk(void) {
  uncoil_cursor cursor;
  uncoil_cursor_init(&cursor);
  int depth = 0;
  do
    print_name(uncoil_cursor_address(&cursor), depth++);
  while (uncoil_cursor_step(&cursor) == UNCOIL_OK);
  puts("");
}

static void on_fault(int signal, siginfo_t *info, void *ucontext) {
  (void)signal, (void)info;
  void *cold[16], *warm[16];
  const int count = uncoil_backtrace_from(ucontext, cold, 16);
  REQUIRE(uncoil_backtrace_from(ucontext, warm, 16) == count);
  for (int i = 0; i < count; i++) {
    REQUIRE(cold[i] == warm[i]);
    print_name((uintptr_t)cold[i], i);
  }
  puts("");
  fflush(stdout);
  ((ucontext_t *)ucontext)->uc_mcontext.pc += 4;
}

int main(void) {
  for (int i = 0; i < 4; i++)
    (i < 2 ? with_link : without_link)(walk);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  with_link(tableless_leaf);
}
