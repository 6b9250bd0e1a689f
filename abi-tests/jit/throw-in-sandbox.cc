// A throw through registered code makes no system call, first or warm: not in a large section that is
// out of order, nor for an indirect pointer, nor in a static program that has no search table.
// REQUIRES: static-libs
// RUN: %cxx -O1 %include %s %link -o %t && %t | FileCheck %s
// RUN: %cxx -O1 %include %s -static -Wl,--no-eh-frame-hdr %static_link -o %t && %t | FileCheck %s
// CHECK: survived
#include "Inputs/tables.h"
#include "sandbox.h"

#include <unistd.h>

constexpr size_t COUNT = 3000;
static Section<COUNT> shuffled;
static Section<1> indirect;
static uint32_t order[COUNT];

int main() {
  uint8_t *code = map_code((COUNT + 2) * RELAY_STRIDE);
  for (uint32_t i = 0; i < COUNT; i++)
    order[i] = i;
  shuffle(order, COUNT, 1);
  for (size_t i = 0; i < COUNT; i++)
    shuffled.fdes[i].describe(shuffled.cie,
                              (uintptr_t)write_relay(code + order[i] * RELAY_STRIDE, 8), 8);
  __register_frame(&shuffled);

  static const relay start = write_relay(code + COUNT * RELAY_STRIDE, 24);
  indirect.cie.encoding = INDIRECT;
  indirect.fdes[0].describe(indirect.cie, (uintptr_t)&start, 24);
  __register_frame(&indirect);
  add_relay(code + (COUNT + 1) * RELAY_STRIDE, "built", 40);

  free(malloc(1000)); // The exceptions' heap.
  ENTER_SANDBOX(SANDBOX_KILL, ALLOW_CALL(write), ALLOW_CALL(exit_group));
  for (int round = 0; round < 3; round++)
    for (size_t i = 0; i < COUNT + 2; i++)
      REQUIRE(throws_through((relay)(code + i * RELAY_STRIDE)));
  _exit(write(STDOUT_FILENO, "survived\n", 9) != 9);
}
