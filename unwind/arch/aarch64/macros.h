/* The assembler's macros for AArch64. Those down to walk_function are part of the seam. Instructions of
   later CPUs are given as hints or by number, so that any assembler takes them. */
#pragma once

/* clang-format off */
#ifdef __ASSEMBLER__

/* One object without this note turns branch targets and the guarded control stack off for all. */
  .pushsection .note.gnu.property, "a"
  .balign 8
  .long 4, 16, 5
  .asciz "GNU"
  .long 0xc0000000, 4, 7, 0 /* BTI, PAC and GCS. */
  .popsection

.macro jump_function name, target
function \name
  branch_target
  b \target
end_function \name
.endm

.macro plt_jump_function name, target
  jump_function \name, \target
.endm

.macro choosing_function name, target, chooser
function \name
  branch_target
  adrp x16, \target
  ldr x16, [x16, :lo12:\target]
  cbz x16, 1f
  br x16
1:
  push_link 32
  stp x0, x1, [sp, 16]
  bl \chooser
  mov x16, x0
  ldp x0, x1, [sp, 16]
  pop_link 32
  br x16
end_function \name
.endm

.macro walk_function name, body, count
function \name, 64
  branch_target
  call_with_walk \body, \count
end_function \name
.endm

#define WALK_SHADOW_STACK 344
#define LINK_BYTES 32 /* x29, x30, and two words for the entry point's own use. */

.macro branch_target
  hint #34 /* bti c */
.endm

/* Signs the return address, and saves it and x29 at the bottom of a new frame. */
.macro push_link bytes
  hint #25 /* paciasp */
  .cfi_negate_ra_state
  stp x29, x30, [sp, -\bytes]!
  .cfi_adjust_cfa_offset \bytes
  .cfi_rel_offset x29, 0
  .cfi_rel_offset x30, 8
  mov x29, sp
.endm

.macro pop_link bytes
  ldp x29, x30, [sp], \bytes
  .cfi_adjust_cfa_offset -\bytes
  .cfi_restore x29
  .cfi_restore x30
  hint #29 /* autiasp */
  .cfi_negate_ra_state
.endm

.macro reserve bytes
  sub sp, sp, \bytes
  .cfi_adjust_cfa_offset \bytes
.endm

.macro release bytes
  add sp, sp, \bytes
  .cfi_adjust_cfa_offset -\bytes
.endm

/* The guarded control stack's pointer, or 0 if it is off. Spoils x16. */
.macro read_shadow_stack to
  mov \to, 0
  mov x16, 1
  hint #40 /* chkfeat x16 */
  cbnz x16, .Lis_off\@
  mrs \to, s3_3_c2_c5_1 /* GCSPR_EL0 */
.Lis_off\@:
.endm

/* Pops it as far as the pointer in `goal`. Spoils `spare`. */
.macro pop_shadow_stack goal, spare
.Lagain\@:
  mrs \spare, s3_3_c2_c5_1
  cmp \spare, \goal
  b.hs .Lis_there\@
  sysl xzr, #3, c7, c7, #1 /* gcspopm */
  b .Lagain\@
.Lis_there\@:
.endm

/* Runs ldp or stp on x19 to x28 and d8 to d15, in the uncoil_registers at `base`. */
.macro move_callee_saved instruction, base
  \instruction x19, x20, [\base, 19*8]
  \instruction x21, x22, [\base, 21*8]
  \instruction x23, x24, [\base, 23*8]
  \instruction x25, x26, [\base, 25*8]
  \instruction x27, x28, [\base, 27*8]
  \instruction d8, d9, [\base, 33*8]
  \instruction d10, d11, [\base, 35*8]
  \instruction d12, d13, [\base, 37*8]
  \instruction d14, d15, [\base, 39*8]
.endm

/* Fills in the walk at sp. x10 and x11 have the caller's x29 and return address, and x9 its sp. */
.macro capture
  move_callee_saved stp, sp
  stp x10, x11, [sp, 29*8]
  stp x9, x11, [sp, 31*8]
  read_shadow_stack x12
  str x12, [sp, WALK_SHADOW_STACK]
.endm

.macro note_caller
  mov x9, sp
  mov x10, x29
  mov x11, x30
.endm

.macro enter_with_walk
  note_caller
  push_link LINK_BYTES
  reserve WALK_BYTES
  capture
.endm

.macro leave_with_walk
  release WALK_BYTES
  pop_link LINK_BYTES
  ret
.endm

.macro call_with_walk body, count
  .hidden \body
  enter_with_walk
  mov x\count, sp
  bl \body
  leave_with_walk
.endm

#endif
/* clang-format on */
