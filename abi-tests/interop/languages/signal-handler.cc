// Throws out of a signal handler, on the same stack and on an alternate one. The fault is on a
// function's first instruction, so looking up the address before it would find another function.
//
// RUN: %each_toolchain
// CHECK:      ~caller
// CHECK-NEXT: caught signal 11
// CHECK-NEXT: ~caller
// CHECK-NEXT: caught signal 11

#include "Inputs/rounds.h"
#include "Inputs/throwing-handler.h"
#include "noisy.h"

extern "C" int load(const int *address);
asm(R"(
  .pushsection .text
  .cfi_startproc
  .cfi_undefined rip
  ud2
  .cfi_endproc
load:
  .cfi_startproc
  mov (%rdi), %eax
  ret
  .cfi_endproc
  .popsection
)");

static void fault(int flags) {
  throw_on_signal(SIGSEGV, flags);
  try {
    Noisy local{"caller"};
    load(nullptr);
  } catch (int number) {
    printf("caught signal %d\n", number);
  }
}

static void scenario() {
  fault(0);
  fault(SA_ONSTACK);
}

int main() {
  in_rounds(scenario);
}
