// A throw never lands by way of a signed return address that has been replaced, by a warm or a cold
// route and with either key. A backtrace only shows such an address, and does not fault.
//
// REQUIRES: aarch64, qemu
// RUN: %cc -O2 %include %s %link -o %t
// RUN: for cache in on off; do for key in a b; do \
// RUN:   UNCOIL_CACHE=$cache %t $key | FileCheck %s || exit; \
// RUN: done; done
// CHECK:      genuine: landed
// CHECK-NEXT: genuine: landed
// CHECK-NEXT: the backtrace passes it
// CHECK-NEXT: forged: refused

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <uncoil/trace.h>

#include "Inputs/catcher.h"
#include "require.h"

extern const char with_a[], with_b[];
#define SIGNING(name, key, hint)                                                                   \
  name ": .cfi_startproc; " key "; hint #" hint "; .cfi_negate_ra_state\n"                         \
       "stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16\n"                  \
       ".cfi_offset x30, -8; add x1, sp, 8; bl inside; brk 1; .cfi_endproc\n"
__asm__(".pushsection .text; .globl with_a, with_b\n" SIGNING("with_a", "", "25")
            SIGNING("with_b", ".cfi_b_key_frame", "27") ".popsection");

/* Some CPUs trap at once. */
static void refused(int signal) {
  (void)signal;
  puts("forged: refused");
  fflush(stdout);
  _exit(0);
}

void inside(bool forges, uint64_t *return_slot) {
  if (forges) {
    void *before[4], *after[4];
    REQUIRE(uncoil_backtrace(before, 4) == 4);
    *return_slot ^= UINT64_C(1) << 50;
    REQUIRE(uncoil_backtrace(after, 4) == 4 && before[2] == after[2] && before[3] == after[3]);
    puts("the backtrace passes it");
    signal(SIGILL, refused);
  }
  raise_something();
  refused(0);
}

int main(int argc, char **argv) {
  for (uintptr_t i = 0; i < 3; i++)
    if (catcher(argv[argc - 1][0] == 'a' ? with_a : with_b, (void *)(i / 2)) == 0)
      printf("%s: landed\n", i < 2 ? "genuine" : "forged");
}
