/* The entry points that start from their caller's registers. Their bodies are in entry.h. */
#include "unwind/core/walk/capture.h"

#define HANDLER_FOUND 6

  .hidden raise_exception, clean_up_from_start
function _Unwind_RaiseException, 64
  _CET_ENDBR
  reserve (WALK_FRAME_BYTES+16)
  movq %rdi, WALK_FRAME_BYTES(%rsp)
  capture WALK_FRAME_BYTES+16
  movq %rsp, %rsi
  call raise_exception
  cmpl $HANDLER_FOUND, %eax
  jne 1f
  /* Phase 1 used the walk up. The registers themselves are as they were, so phase 2 begins anew. */
  movq WALK_FRAME_BYTES(%rsp), %rdi
  capture WALK_FRAME_BYTES+16
  movq %rsp, %rsi
  call clean_up_from_start
1:
  release (WALK_FRAME_BYTES+16)
  ret
end_function _Unwind_RaiseException

walk_entry _Unwind_Resume, resume_unwind, %rsi
walk_entry _Unwind_ForcedUnwind, force_unwind, %rcx

function _Unwind_Resume_or_Rethrow
  _CET_ENDBR
  cmpq $0, 16(%rdi) /* private_1 */
  jne 1f
  /* Programs and sanitizers interpose this, and expect to see rethrows. */
  jmp *_Unwind_RaiseException@GOTPCREL(%rip)
1:
  call_with_walk continue_forced_unwind, %rsi
end_function _Unwind_Resume_or_Rethrow

/* It saves every callee-saved register, so that _Unwind_SetGR has somewhere to write each. */
  .hidden trace_frames
function _Unwind_Backtrace, 64
  _CET_ENDBR
  .irp register, rbx, rbp, r12, r13, r14, r15
  pushq %\register
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %\register, 0
  .endr
  reserve WALK_FRAME_BYTES
  capture WALK_FRAME_BYTES+6*8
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
