/* The bodies of the entry points in the CPU's entry.S. Each gets a walk that holds its caller's registers. */
#pragma once

#include "unwind/core/abi/context.h"

/* _Unwind_RaiseException calls the second if the first gives _URC_HANDLER_FOUND. The second keeps
   the first's checked stamps, and returns only on failure. */
_Unwind_Reason_Code run_search_phase(struct exception *exception, struct walk *walk);
_Unwind_Reason_Code run_cleanup_phase(struct exception *exception, struct walk *walk);
__attribute__((noreturn)) void resume_unwind(struct exception *exception, struct walk *walk,
                                             uint64_t pc, uint64_t sp);

_Unwind_Reason_Code force_unwind(struct exception *exception, _Unwind_Stop_Fn stop, void *argument,
                                 struct walk *walk);
_Unwind_Reason_Code continue_forced_unwind(struct exception *exception, struct walk *walk);

_Unwind_Reason_Code trace_frames(_Unwind_Trace_Fn trace, void *argument, struct walk *walk);

/* This copy's entry points, whatever their public names are bound to. */
HIDDEN _Unwind_Reason_Code own_raise(struct exception *exception);
HIDDEN void own_resume(struct exception *exception);
HIDDEN _Unwind_Reason_Code own_resume_or_rethrow(struct exception *exception);
HIDDEN _Unwind_Reason_Code own_backtrace(_Unwind_Trace_Fn trace, void *argument);
