/* The entry points that start from their caller's registers. abi/phase.h has their bodies. */
#include "unwind/core/base/assembly.h"

#define HANDLER_FOUND 6

  .hidden run_search_phase, run_cleanup_phase
function _Unwind_RaiseException, 64
own_name own_raise
  _CET_ENDBR
  reserve WALK_FRAME_BYTES
  movq %rdi, WALK_BYTES(%rsp)
  capture
  movq %rsp, %rsi
  call run_search_phase
  cmpl $HANDLER_FOUND, %eax
  jne 1f
  /* Phase 2 reads the stack anew: a personality may have changed it. */
  movq WALK_BYTES(%rsp), %rdi
  capture
  movq %rsp, %rsi
  call run_cleanup_phase
1:
  release WALK_FRAME_BYTES
  ret
end_function _Unwind_RaiseException

/* Each landing waits for the last one's %rsp and return address, so they are passed directly. */
  .hidden resume_unwind
function _Unwind_Resume, 64
own_name own_resume
  _CET_ENDBR
  movq (%rsp), %rdx
  leaq 8(%rsp), %rcx
  reserve WALK_FRAME_BYTES
  capture_callee_saved
  movq %rsp, %rsi
  call resume_unwind
  ud2
end_function _Unwind_Resume

walk_function _Unwind_ForcedUnwind, force_unwind, 3

function _Unwind_Resume_or_Rethrow
own_name own_resume_or_rethrow
  _CET_ENDBR
  cmpq $0, 16(%rdi) /* private_1 */
  jne 1f
  /* Programs and sanitizers interpose this, and expect to see rethrows. */
  jmp *_Unwind_RaiseException@GOTPCREL(%rip)
1:
  call_with_walk continue_forced_unwind, 1
end_function _Unwind_Resume_or_Rethrow

/* It saves every callee-saved register, so that _Unwind_SetGR has somewhere to write each. They lie
   below the return address, the lowest number highest. */
  .hidden trace_frames
function _Unwind_Backtrace, 64
own_name own_backtrace
  _CET_ENDBR
  .irp register, rbx, rbp, r12, r13, r14, r15
  pushq %\register
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %\register, 0
  .endr
  reserve WALK_FRAME_BYTES
  capture 6*8
  movq %rsp, %rdx
  call trace_frames
  release WALK_FRAME_BYTES
  .irp register, r15, r14, r13, r12, rbp, rbx
  popq %\register
  .cfi_adjust_cfa_offset -8
  .cfi_restore %\register
  .endr
  ret
end_function _Unwind_Backtrace
