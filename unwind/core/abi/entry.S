/* The entry points that start from their caller's registers. Their bodies are in entry.h. */
#include "unwind/core/walk/capture.h"

walk_entry _Unwind_RaiseException, raise_exception, %rsi
walk_entry _Unwind_Resume, resume_unwind, %rsi
walk_entry _Unwind_ForcedUnwind, force_unwind, %rcx
walk_entry _Unwind_Backtrace, trace_frames, %rdx

function _Unwind_Resume_or_Rethrow
  _CET_ENDBR
  cmpq $0, 16(%rdi) /* private_1 */
  jne 1f
  /* Programs and sanitizers interpose this, and expect to see rethrows. */
  jmp *_Unwind_RaiseException@GOTPCREL(%rip)
1:
  call_with_walk continue_forced_unwind, %rsi
end_function _Unwind_Resume_or_Rethrow
