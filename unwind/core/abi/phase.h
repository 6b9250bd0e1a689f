/* The search, the cleanup and forced unwinding (psABI 6.2.1 to 6.2.4), and the ways into them. */
#pragma once

#include "unwind/core/abi/watch.h"

/* ---- The bodies of the CPU's capture.S. Each gets a walk that holds its caller's registers. */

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

/* ---- What the phases share */

enum { ABI_VERSION = 1 };

/* Why a phase gave up: an uncoil_status, or one of these. */
typedef uint32_t failure;
enum {
  PERSONALITY_REFUSED = 1 << 16,
  STOP_FUNCTION_REFUSED,
  STOP_FUNCTION_STAYED, /* It let the unwind run off the end of the stack. */
  SHADOW_STACK_DIFFERS,
};

/* Logs `what`, which ends in "at ", the frame and the cause. Prints whether or not the log is on. */
COLD void report_failure(const struct walk *walk, const char *what, failure cause);

/* How libgcc names a frame in private_2; a throw may pass between it and us. */
ALWAYS_INLINE uint64_t frame_identity(const struct walk *walk) {
  return walk_callee_cfa(walk) - walk->registers.interrupted;
}

/* Calls the personality of a described SITE_ASK frame, which it shows in `context`. */
ALWAYS_INLINE _Unwind_Reason_Code ask_personality(struct walk *walk, _Unwind_Action actions,
                                                  struct exception *exception,
                                                  struct _Unwind_Context *context) {
  if (UNLIKELY((walk->site.shape & SITE_BROKEN) != 0))
    return _URC_FATAL_PHASE1_ERROR;
  const uint64_t personality = site_personality(&walk->site);
  if (UNLIKELY(personality == 0))
    return _URC_CONTINUE_UNWIND;
  context_init(context, walk, personality, exception, NULL);
  context_show_frame(context, walk);
  return ((_Unwind_Personality_Fn)personality)(ABI_VERSION, actions, exception->class,
                                               (void *)exception, context);
}

/* A signal leaves a token there instead. libc's cancellation, of class 0, pops it for itself. */
ALWAYS_INLINE bool differs_from_shadow_stack(const struct walk *walk,
                                             const struct exception *exception) {
  return UNLIKELY(walk->shadow_stack != 0) && walk->registers.interrupted == 0 &&
         exception->class != 0 && load_word(walk_shadow_word(walk)) != walk_pc(walk);
}

/* Enters the described frame's pad, as a stock personality would have had us do. */
__attribute__((noreturn)) ALWAYS_INLINE void
enter_pad(struct walk *walk, struct exception *exception, uint64_t selector) {
  walk->registers.value[PAD_EXCEPTION_REGISTER] = address_of(exception);
  walk->registers.value[PAD_SELECTOR_REGISTER] = selector;
  walk_land(walk, walk->registers.value, walk->site.landing_pad);
}

/* Lands where a personality has asked to. */
__attribute__((noreturn)) ALWAYS_INLINE void land_as_asked(struct walk *walk,
                                                           const struct _Unwind_Context *context) {
  walk_land(walk, registers_in_columns(context->reg, walk->registers.value), context->ip);
}

/* For a walk that is about to fail, and lies in an entry point's frame. If it relied on a site that
   the tables no longer bear out, empties the cache and returns true. Unless `exception` is null, the
   same goes for an answer. */
COLD bool cache_was_wrong(const struct walk *failed, failure cause, struct exception *exception);

/* The general route, from the walk's frame on. The second returns only on failure. */
_Unwind_Reason_Code search_general(struct walk *walk, struct exception *exception);
failure clean_up_general(struct walk *walk, struct exception *exception);

/* Runs a forced unwind from the registers that were captured in `walk`. Returns only on failure. */
failure run_forced_phase(struct walk *walk, struct exception *exception);
