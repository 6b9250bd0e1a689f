/* The bodies of the entry points in entry.S. Each gets a walk that holds its caller's registers. */
#pragma once

#include "unwind/core/abi/context.h"

/* Returns _URC_HANDLER_FOUND if phase 2 is still to be run, by clean_up_from_start. */
_Unwind_Reason_Code raise_exception(struct exception *exception, struct walk *walk);
_Unwind_Reason_Code clean_up_from_start(struct exception *exception, struct walk *walk);
__attribute__((noreturn)) void resume_unwind(struct exception *exception, struct walk *walk);

_Unwind_Reason_Code force_unwind(struct exception *exception, _Unwind_Stop_Fn stop, void *argument,
                                 struct walk *walk);
_Unwind_Reason_Code continue_forced_unwind(struct exception *exception, struct walk *walk);

_Unwind_Reason_Code trace_frames(_Unwind_Trace_Fn trace, void *argument, struct walk *walk);
