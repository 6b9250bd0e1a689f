// UNCOIL_LOG=1 lists the frames that a walk visits, and names the module, the address and the cause
// when it fails. Without it nothing is printed.
// RUN: %harness
// RUN: %t %t.so 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not=uncoil:
// RUN: nm %t.so | grep specimen_return >%t.log && env UNCOIL_LOG=1 %t %t.so 2>>%t.log
// RUN: FileCheck %s -DLIBRARY=%t.so -DPROGRAM=%t <%t.log
// RUN: env UNCOIL_LOG=1 %t %t.so registered 2>&1 | FileCheck %s --check-prefix=JIT
// QUIET: 0 of {{[0-9]+}} cases failed
// CHECK: [[#%x,OFFSET:]] T specimen_return
#include "Inputs/specimen_tables.h"

void cases(void) {
  // The second throw is logged as fully as the first.
  EXPECT(CAUGHT, RULES(DW_CFA_nop));
  // CHECK-NEXT: uncoil: frame 0, 0x{{[0-9a-f]+}} ([[PROGRAM]]+0x{{[0-9a-f]+}}): nothing to run
  // CHECK-NEXT: uncoil: frame 1, 0x{{.*}} ([[PROGRAM]]+0x{{.*}}): has a cleanup
  // CHECK-NEXT: uncoil: frame 2, 0x{{.*}} ([[LIBRARY]]+0x[[#OFFSET]]): nothing to run
  // CHECK-NEXT: uncoil: frame 3, 0x{{.*}} ([[PROGRAM]]+0x{{.*}}): has a personality to ask
  // CHECK:      uncoil: frame {{[0-9]+}}, 0x{{.*}} ([[PROGRAM]]+0x{{.*}}): outermost
  // CHECK:      uncoil: frame 1, 0x{{.*}} ([[PROGRAM]]+0x{{.*}}): has a cleanup
  // CHECK-NEXT: uncoil: frame 2, 0x{{.*}} ([[LIBRARY]]+0x[[#OFFSET]]): nothing to run

  EXPECT(FATAL(BAD_TABLE), RULES(0x3f));
  // CHECK: uncoil: throw failed at frame 2, 0x{{[0-9a-f]+}} ([[LIBRARY]]+0x[[#OFFSET]]): malformed unwind table{{$}}
  // CHECK: uncoil: forced unwind failed at frame 1, {{.*}}+0x[[#OFFSET]]): malformed unwind table
  // CHECK: uncoil: backtrace ended at frame 1, {{.*}}+0x[[#OFFSET]]): malformed unwind table
  // JIT: uncoil: throw failed at frame 2, {{.*}}: malformed unwind table

  EXPECT(ENDS(NO_TABLE), entry_point = NULL);
  // CHECK: throw failed at frame 2, {{.*}}+0x[[#OFFSET]]): no unwind table covers the address

  EXPECT(FATAL(BAD_EXPRESSION), CFA_IS(DW_OP_skip, BYTES_2(-3)));
  // CHECK: throw failed at frame 2, {{.*}}+0x[[#OFFSET]]): malformed or endless DWARF expression

  EXPECT(FATAL(UNREADABLE_MEMORY), CFA_IS(DW_OP_lit0));
  // CHECK: throw failed at frame 2, {{.*}}+0x[[#OFFSET]]): a rule points at unreadable memory

  EXPECT(FATAL(REGISTER_LOST), RULES(DW_CFA_def_cfa_register, UNCOIL_RCX));
  // CHECK: throw failed at frame 2, {{.*}}+0x[[#OFFSET]]): a rule needs a register that was not preserved

  EXPECT(FATAL(NO_PROGRESS), RULES(DW_CFA_def_cfa_offset, 0));
  // CHECK: throw failed at frame 2, {{.*}}+0x[[#OFFSET]]): the frames go round in a circle

  if (!is_registered)
    EXPECT(ONLY_THROWS_FAIL, tables->fde.lsda = unreadable);
  // CHECK: throw failed at frame 2, {{.*}}+0x[[#OFFSET]]): malformed call-site table

  if (!is_registered)
    EXPECT(ONLY_THROWS_FAIL, tables->personality_slot = unreadable);
  // CHECK: throw failed at frame 2, {{.*}}+0x[[#OFFSET]]): malformed unwind table: its personality is not code

  EXPECT(ENDS(BAD_ADDRESS), RETURN_ADDRESS_IS(CONSTANT(0x4141414141414141)));
  // CHECK: throw failed at frame 3, 0x4141414141414141 (no module): the return address points at nothing

  EXPECT(ENDS(END_OF_STACK), RULES(DW_CFA_undefined, UNCOIL_RIP));
  // CHECK: throw failed at the end of the stack, after 3 frames: no handler

  EXPECT(is_registered ? ENDS(NO_TABLE) : FATAL(BAD_TABLE), tables->cie.version = 0);
  // JIT: uncoil: cannot register all of the table at 0x{{[0-9a-f]+}}: malformed unwind table

  // A caller that is in no file, and has a bad table.
  const uint64_t code = address_of(fenced_pages(1)) - 64;
  tables->empty_fde.start = code;
  tables->empty_fde.size = 64;
  tables->empty_fde.rules[0] = 0x3f;
  EXPECT(FATAL_AFTER(1, 1, BAD_TABLE), __register_frame(&tables->cie),
         RETURN_ADDRESS_IS(CONSTANT(code + 8)));
  // CHECK: throw failed at frame 3, 0x{{[0-9a-f]+}}fc8 (registered code): malformed unwind table
}
