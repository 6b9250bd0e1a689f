// Generated frames have their names, even if the code has been freed by the end, and other code has
// come to have its address. In a running service, only code that is still there is named.
//
// REQUIRES: x86_64
// RUN: %cxx %include %s %link -o %t
// RUN: %throws --folded -o %t.folded %t true && sort %t.folded | FileCheck %s
// CHECK:      ;first_script;throw_42();int 1
// CHECK-NEXT: ;second_script;throw_42();int 1
// RUN: env UNCOIL_THROWS=1 %t '%throws --folded --pid $PPID' | sort | FileCheck %s --check-prefix=LIVE
// LIVE:      ;0x{{[0-9a-f]+}};throw_42();int 1
// LIVE-NEXT: ;second_script;throw_42();int 1
#include "../../jit/Inputs/generated.h"

int main(int, char **argv) {
  uint8_t *code = map_code(4096) + RELAY_STRIDE;
  REQUIRE(throws_through(add_relay(code, "first_script", 8)));
  REQUIRE_OK(uncoil_jit_remove(code));
  REQUIRE(throws_through(add_relay(code, "second_script", 24)));
  const int status = system(argv[1]);
  REQUIRE_OK(uncoil_jit_remove(code));
  return status != 0;
}
