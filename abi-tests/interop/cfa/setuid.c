// UNCOIL_CFA is ignored in a setuid program. The kernel marks one with AT_SECURE; so that the test
// needs no privilege, a second entry point sets that mark before libc starts.
//
// REQUIRES: static-libs
// RUN: %compile_probe -o %t.o && %cc %include -c %s -o %t.main.o
// RUN: %cc -static %t.main.o %t.o %static_link -o %t.plain
// RUN: %cc -static %t.main.o %t.o %static_link -Wl,--entry=start_as_setuid -o %t.setuid
// RUN: (env UNCOIL_CFA=gcc %t.plain && env UNCOIL_CFA=gcc %t.setuid) | %check_meanings
// CHECK:      plain: [[GCC]]
// CHECK-NEXT: setuid: [[PSABI]]

#include <sys/auxv.h>

#include "cfa-probe.h"

__asm__(".pushsection .text\n"
        ".globl start_as_setuid\n"
        "start_as_setuid:\n"
        "  mov (%rsp), %rax\n"
        "  lea 16(%rsp,%rax,8), %rax\n" // The environment follows argc and argv,
        "1:add $8, %rax\n"
        "  cmpq $0, -8(%rax)\n"
        "  jne 1b\n" // and the auxiliary vector follows that.
        "2:add $16, %rax\n"
        "  cmpq $23, -16(%rax)\n" // AT_SECURE
        "  jne 2b\n"
        "  movq $1, -8(%rax)\n"
        "  jmp _start\n"
        ".popsection");

int main(void) {
  probe(getauxval(AT_SECURE) ? "setuid" : "plain");
}
