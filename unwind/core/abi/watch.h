/* What the phases tell whoever watches throws (unwind/throws/). While SETTING_WATCH and SETTING_LOG
   are both off, an event costs one test of a word that nothing writes. */
#pragma once

#include "unwind/core/abi/context.h"
#include "unwind/core/base/settings.h"

enum throw_event {
  THROW_BEGINS,        /* The frame called the unwinder. `stop` is set if the unwind is forced. */
  THROW_ASKS,          /* The frame's personality is about to be called, in phase 1 or by force. */
  THROW_FINDS_HANDLER, /* Phase 1 ended at the frame. */
  THROW_LANDS,         /* Phase 2 is about to enter the handler's pad. */
  THROW_FAILS,         /* At the frame, for the reason in `status`. */
  THROW_DELETED, /* By _Unwind_DeleteException, as when a catch block ends. The frame is zeros. */
};

struct watched_frame {
  uint64_t ip, sp;
  uint64_t depth;                /* Steps from the frame that called the unwinder. */
  uint64_t function_start, lsda; /* 0 at THROW_BEGINS and THROW_FAILS, and on the warm route. */
  uncoil_status status; /* END_OF_STACK: no handler. BAD_LSDA: a personality gave an error. */
  bool is_interrupted;
};

/* May run in a signal handler, inside malloc, and on a small stack. */
void hook_watch_throw(enum throw_event event, const struct exception *exception,
                      const struct watched_frame *frame);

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

/* The same for a frame that has not been described in full. */
NOINLINE void tell_watcher_of_call(enum throw_event event, const struct exception *exception,
                                   uint64_t pc, uint64_t sp, uint64_t depth);

ALWAYS_INLINE void watch_call(enum throw_event event, const struct exception *exception,
                              uint64_t pc, uint64_t sp, uint64_t depth) {
  if (is_watched())
    tell_watcher_of_call(event, exception, pc, sp, depth);
}
