/* The entry points that start from their caller's registers. abi/phase.h has their bodies. */
#include "unwind/core/base/assembly.h"

#define HANDLER_FOUND 6

  .hidden run_search_phase, run_cleanup_phase
function _Unwind_RaiseException, 64
own_name own_raise
  branch_target
  enter_with_walk
  str x0, [x29, 16]
  mov x1, sp
  bl run_search_phase
  cmp w0, HANDLER_FOUND
  b.ne 1f
  /* Phase 2 reads the stack anew: a personality may have changed it. */
  add x9, x29, LINK_BYTES
  ldp x10, x17, [x29]
  mov x16, x9
  hint #12 /* autia1716 */
  mov x11, x17
  capture
  ldr x0, [x29, 16]
  mov x1, sp
  bl run_cleanup_phase
1:
  leave_with_walk
end_function _Unwind_RaiseException

  .hidden resume_unwind
function _Unwind_Resume, 64
own_name own_resume
  branch_target
  enter_with_walk
  mov x1, sp
  mov x2, x11
  mov x3, x9
  bl resume_unwind
  brk 1
end_function _Unwind_Resume

walk_function _Unwind_ForcedUnwind, force_unwind, 3

function _Unwind_Resume_or_Rethrow
own_name own_resume_or_rethrow
  branch_target
  ldr x16, [x0, 16] /* private_1 */
  cbnz x16, 1f
  /* Programs and sanitizers interpose this, and expect to see rethrows. */
  adrp x16, :got:_Unwind_RaiseException
  ldr x16, [x16, :got_lo12:_Unwind_RaiseException]
  br x16
1:
  call_with_walk continue_forced_unwind, 1
end_function _Unwind_Resume_or_Rethrow

/* Two registers go `slot` and one more slots below the CFA, and come back. */
#define SAVED_BYTES (22*8)
.macro save_pair first, second, slot
  stp \second, \first, [sp, SAVED_BYTES - 8*(\slot+1)]
  .cfi_offset \first, -8*\slot
  .cfi_offset \second, -8*(\slot+1)
.endm

.macro restore_pair first, second, slot
  ldp \second, \first, [sp, SAVED_BYTES - 8*(\slot+1)]
  .cfi_restore \first
  .cfi_restore \second
.endm

.macro for_each_pair action
  \action x19, x20, 2
  \action x21, x22, 4
  \action x23, x24, 6
  \action x25, x26, 8
  \action x27, x28, 10
  \action x29, x30, 12
  \action d8, d9, 14
  \action d10, d11, 16
  \action d12, d13, 18
  \action d14, d15, 20
.endm

/* It saves every callee-saved register, so that _Unwind_SetGR has somewhere to write each. They lie
   below a slot for the program counter, the lowest number highest. */
  .hidden trace_frames
function _Unwind_Backtrace, 64
own_name own_backtrace
  branch_target
  note_caller
  hint #25 /* paciasp */
  .cfi_negate_ra_state
  reserve SAVED_BYTES
  for_each_pair save_pair
  reserve WALK_BYTES
  capture
  mov x2, sp
  bl trace_frames
  release WALK_BYTES
  for_each_pair restore_pair
  release SAVED_BYTES
  hint #29 /* autiasp */
  .cfi_negate_ra_state
  ret
end_function _Unwind_Backtrace
