/* What phase 1, phase 2 and forced unwinding share (psABI 6.2.1 to 6.2.4). */
#pragma once

#include "unwind/core/abi/entry.h"
#include "unwind/core/abi/watch.h"
#include "unwind/core/base/stats.h"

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

ALWAYS_INLINE bool is_watched(void) {
  return UNLIKELY(setting_is_on(SETTING_WATCH | SETTING_LOG));
}

NOINLINE void tell_watcher(enum throw_event event, const struct exception *exception,
                           const struct walk *walk, uncoil_status status);

ALWAYS_INLINE void watch(enum throw_event event, const struct exception *exception,
                         const struct walk *walk) {
  if (is_watched())
    tell_watcher(event, exception, walk, UNCOIL_OK);
}

/* Calls the personality of a described SITE_ASK frame, which it shows in `context`. */
_Unwind_Reason_Code ask_personality(struct walk *walk, _Unwind_Action actions,
                                    struct exception *exception, struct _Unwind_Context *context);

/* Under a shadow stack phase 2 stops at every frame, to compare its return address. */
ALWAYS_INLINE uint64_t frames_to_visit(const struct walk *walk) {
  return walk->shadow_stack != 0 ? SITE_ANY : SITE_HAS_WORK;
}

/* A signal leaves a token there instead. glibc's cancellation, of class 0, pops it for itself. */
ALWAYS_INLINE bool differs_from_shadow_stack(const struct walk *walk,
                                             const struct exception *exception) {
  return UNLIKELY(walk->shadow_stack != 0) && walk->registers.interrupted == 0 &&
         exception->class != 0 && load_word(walk_shadow_entry(walk)) != walk_ip(walk);
}

/* Enters the described frame's pad, as a stock personality would have had us do. */
__attribute__((noreturn)) ALWAYS_INLINE void
enter_pad(struct walk *walk, struct exception *exception, uint64_t selector) {
  walk->registers.value[UNCOIL_RAX] = address_of(exception);
  walk->registers.value[UNCOIL_RDX] = selector;
  walk_land(walk, walk->registers.value, walk->site.landing_pad);
}

/* Runs phase 2 from a described frame. Returns only on failure. */
_Unwind_Reason_Code clean_up_from(struct walk *walk, struct exception *exception);

/* Runs a forced unwind from the walk's frame. Returns only on failure. */
failure run_forced_phase(struct walk *walk, struct exception *exception);
