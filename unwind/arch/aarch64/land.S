/* void land(const uint64_t *values, uint64_t sp, uint64_t pc, uint64_t shadow_stack)

   Enters a landing pad. A signal may come at any instruction, so from the first register that we
   overwrite, the CFI names the pad as our caller: as an interrupted one, since the byte before a
   pad need not share its rules. Nothing is read from the old stack once sp has moved. */
#include "unwind/core/base/assembly.h"

/* The caller's register in `column` is at values[number], and `values` is in x4. */
.macro cfi_in_values column, number
  .cfi_escape 0x10, \column, 3, 0x74, ((\number) * 8) & 0x7f | 0x80, (\number) * 8 >> 7
.endm

  .hidden land, may_have_matrix, switch_matrix_off
function land, 64
  /* GDB's `next` breaks at this probe to learn where a throw lands. */
.Lprobe:
  nop
  adrp x4, may_have_matrix
  ldrb w4, [x4, :lo12:may_have_matrix]
  cbz w4, 1f
  push_link 48
  stp x0, x1, [sp, 16]
  stp x2, x3, [sp, 32]
  bl switch_matrix_off
  ldp x0, x1, [sp, 16]
  ldp x2, x3, [sp, 32]
  pop_link 48
1:
  mov x4, x0
  mov x5, x1
  mov x16, x2
  mov x6, x3
end_function land

  .type install, @function
install:
  .cfi_startproc
  .cfi_signal_frame
  .cfi_return_column x16
  .cfi_def_cfa x5, 0
  .irp number, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
  cfi_in_values \number, \number
  .endr
  .irp column, 72, 73, 74, 75, 76, 77, 78, 79
  cfi_in_values \column, \column-72+33
  .endr
  ldp x0, x1, [x4]
  ldp x2, x3, [x4, 2*8]
  move_callee_saved ldp, x4
  ldp x29, x30, [x4, 29*8]
  .irp column, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 72, 73, 74, 75, 76, 77, 78, 79
  .cfi_same_value \column
  .endr
  mov sp, x5
  cbnz x6, 1f
  /* Clang does not mark its pads as branch targets, and a return needs no mark. */
  ret x16
1:
  /* The guarded control stack would refuse that return. */
  pop_shadow_stack x6, x7
  br x16
end_function install

  gdb_probe .Lprobe, "8@x1 8@x2"
