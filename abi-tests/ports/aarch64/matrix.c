// A landing pad finds SME's matrix off, and what was dormant in it saved where TPIDR2_EL0 said. So it
// does after a throw from a signal handler, where the kernel has taken the matrix away.
//
// REQUIRES: aarch64, qemu
// RUN: %cc -O2 %include %s -o %t && %preloaded %t | FileCheck %s
// CHECK-COUNT-2: 0 wrong registers, pointer 0, state 0, rows saved
//
// Debian's qemu does not put TPIDR2_EL0 in a signal's context: newer-cpu.test runs that case.

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "Inputs/catcher.h"
#include "require.h"

static uint8_t source[256 * 256], saved[sizeof source];
static size_t row_bytes;

static void on_signal(int signal) {
  (void)signal;
  raise_something();
  abort();
}

static void leave_dormant(const void *by_signal) {
  static _Alignas(16) uint64_t lazy_save[2];
  register uint64_t x0 __asm__("x0");
  __asm__ volatile(".inst 0x04bf5820; .inst 0xd503457f" : "=r"(x0)); /* rdsvl x0, #1; smstart za */
  row_bytes = x0;
  for (uint32_t row = 0; row < row_bytes; row++) {
    register const uint8_t *x1 __asm__("x1") = source + row * row_bytes;
    register uint32_t w12 __asm__("w12") = row;
    __asm__ volatile(".inst 0xe1000020"
                     :
                     : "r"(x1), "r"(w12)
                     : "memory"); /* ldr za[w12, 0], [x1] */
  }
  lazy_save[0] = (uintptr_t)saved;
  lazy_save[1] = row_bytes;
  __asm__ volatile("msr s3_3_c13_c0_5, %0" : : "r"(lazy_save) : "memory");
  if (by_signal != NULL)
    raise(SIGUSR1);
  on_signal(0);
}

int main(int argc, char **argv) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_NODEFER}, NULL);
  for (int round = 0; round < 2; round++) {
    for (size_t i = 0; i < sizeof source; i++)
      source[i] = (uint8_t)random();
    const uint64_t wrong = catcher(leave_dormant, argc > 1 ? argv : NULL);
    uint64_t pointer, state;
    __asm__ volatile("mrs %0, s3_3_c13_c0_5; mrs %1, s3_3_c4_c2_2" : "=r"(pointer), "=r"(state));
    printf("%lu wrong registers, pointer %lx, state %lx, rows %s\n", wrong, pointer, state,
           memcmp(source, saved, row_bytes * row_bytes) == 0 ? "saved" : "lost");
  }
}
