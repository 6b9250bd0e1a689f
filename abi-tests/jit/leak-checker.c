// A program may exit with functions registered. A leak checker must not blame it for our records.
// REQUIRES: asan
// RUN: %cc -O1 -fsanitize=address %include %s %link -o %t
// RUN: %fixed_addresses %t 2>&1 | FileCheck %s --implicit-check-not=Sanitizer
// RUN: env UNCOIL_GDB=300 %fixed_addresses %t 2>&1 | FileCheck %s --implicit-check-not=Sanitizer
#include "Inputs/generated.h"

enum { COUNT = 10000 }; /* Fills several slabs. */

int main(void) {
  uint8_t *code = map_code(COUNT * RELAY_STRIDE);
  for (size_t i = 0; i < COUNT; i++)
    add_relay(code + i * RELAY_STRIDE, "never removed", 8);
  puts("registered"); // CHECK: registered
  return 0;
}
