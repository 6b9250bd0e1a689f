// A JIT recompiles a function where it stands, and rewrites the rules of its registered FDE. libgcc
// reads them at each throw. Here the cached rules lead nowhere, and so the throw reads them again.
// RUN: %cxx -O1 %include %s %link -o %t && %unwound %t | FileCheck %s
#include "Inputs/tables.h"

#include <unwind.h>

// With no handler, a throw fails however often the tables change under it.
static int searches;
extern "C" _Unwind_Reason_Code changes_tables(...) {
  static Section<1> over_module;
  over_module.fdes[0].describe(over_module.cie, (uintptr_t)throw_42, 8);
  __register_frame(&over_module);
  __deregister_frame(&over_module);
  searches++;
  return _URC_CONTINUE_UNWIND;
}

extern "C" _Unwind_Reason_Code raise_under_it(_Unwind_Exception *exception);
asm(".text; raise_under_it: .cfi_startproc; .cfi_personality 0x1b, changes_tables;"
    "push %rax; .cfi_def_cfa_offset 16; call _Unwind_RaiseException@PLT; pop %rcx; ret;"
    ".cfi_endproc");

int main() {
  static Section<1> section;
  uint8_t *code = map_code(4096);
  for (uint8_t frame = 8; frame <= 56; frame += 16) {
    // A zero where the last rules had the return address.
    assembler a = {code, 0};
    EMIT(&a, "\x48\xc7\x44\x24\xf0\0\0\0\0"); // movq $0, -16(%rsp)
    section.fdes[0].describe(section.cie, (uintptr_t)write_relay(code + a.size, frame), frame);
    if (frame == 8)
      __register_frame(&section);
    printf("%d ", throws_through((relay)code));
  }
  // CHECK: 1 1 1 1
  _Unwind_Exception exception = {};
  REQUIRE(raise_under_it(&exception) == _URC_END_OF_STACK && searches < 10);
}
