/* Raising, resuming and forced unwinding (psABI 6.2.1 to 6.2.4). */
#include <stdlib.h>

#include "personality/predict/excerpt_store.h"
#include "unwind/core/abi/entry.h"
#include "unwind/core/abi/handover.h"
#include "unwind/core/abi/watch.h"
#include "unwind/core/base/stats.h"
#include "unwind/core/base/status_text.h"
#include "unwind/core/walk/log.h"

enum { ABI_VERSION = 1, ROW_HAS_WORK = ROW_ASK | ROW_CLEANUP };

_Thread_local struct handover handover INITIAL_EXEC;

/* Why a phase gave up: null never comes back from phase 2, which leaves by landing. */
typedef const char *cause;

ALWAYS_INLINE void watch(enum throw_event event, const struct exception *exception,
                         const struct walk *walk, uncoil_status status) {
  const bool is_described = event != THROW_BEGINS && event != THROW_FAILS;
  if (UNLIKELY(setting_is_on(SETTING_WATCH | SETTING_LOG)))
    hook_watch_throw(event, exception,
                     &(struct watched_frame){walk->registers.value[UNCOIL_RIP],
                                             walk->registers.value[UNCOIL_RSP],
                                             is_described ? walk->row.function_start : 0,
                                             is_described ? walk->row.lsda : 0, status,
                                             walk->registers.interrupted != 0});
}

/* How libgcc names a frame in private_2; a throw may pass between it and us. */
ALWAYS_INLINE uint64_t frame_identity(const struct walk *walk) {
  return walk->callee_cfa - walk->registers.interrupted;
}

ALWAYS_INLINE _Unwind_Reason_Code ask_personality(const struct walk *walk, _Unwind_Action actions,
                                                  struct exception *exception,
                                                  struct _Unwind_Context *context) {
  if (UNLIKELY(walk->row.shape & (ROW_BAD_PERSONALITY | ROW_BAD_LSDA)))
    return _URC_FATAL_PHASE1_ERROR;
  const uint64_t personality = row_personality(&walk->row);
  if (UNLIKELY(personality == 0))
    return _URC_CONTINUE_UNWIND;
  context_init(context, walk, personality, exception);
  context_show_frame(context, walk);
  if (walk->row.excerpt != 0)
    context->lsda = excerpt_address(walk->row.excerpt);
  return ((_Unwind_Personality_Fn)personality)(ABI_VERSION, actions, exception->class,
                                               (void *)exception, context);
}

static COLD cause personality_failure(const struct walk *walk) {
  if ((walk->row.shape & ROW_BAD_LSDA) != 0)
    return status_text(UNCOIL_BAD_LSDA);
  return (walk->row.shape & ROW_BAD_PERSONALITY) != 0
             ? "malformed unwind table: its personality is not code"
             : "the personality gave an error, or an answer that this phase forbids";
}

static COLD _Unwind_Reason_Code fail(const struct walk *walk, const char *what, cause why,
                                     _Unwind_Reason_Code code) {
  if (setting_is_on(SETTING_LOG))
    log_failure(walk, what, why);
  return code;
}

/* ---- Phase 2 ---- */

/* What a stock personality would have done at a ROW_CLEANUP frame. */
__attribute__((noreturn)) ALWAYS_INLINE void enter_cleanup(struct walk *walk, uint64_t sp,
                                                           struct exception *exception) {
  walk->registers.value[UNCOIL_RAX] = address_of(exception);
  walk->registers.value[UNCOIL_RDX] = 0;
  handover_leave(walk, exception, sp);
  walk_land(walk, walk->registers.value, sp, walk->row.landing_pad);
}

/* Runs phase 2 from a described frame. */
static NOINLINE cause clean_up(struct walk *walk, struct exception *exception) {
  for (;;) {
    if ((walk->row.shape & ROW_CLEANUP) != 0) {
      stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
      enter_cleanup(walk, walk->registers.value[UNCOIL_RSP], exception);
    }
    if ((walk->row.shape & ROW_ASK) != 0) {
      const bool is_handler = frame_identity(walk) == exception->target;
      struct _Unwind_Context context;
      const _Unwind_Reason_Code answer = ask_personality(
          walk, _UA_CLEANUP_PHASE | (is_handler ? _UA_HANDLER_FRAME : 0), exception, &context);
      if (LIKELY(answer == _URC_INSTALL_CONTEXT)) {
        stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
        if (is_handler)
          watch(THROW_LANDS, exception, walk, UNCOIL_OK);
        handover_leave(walk, is_handler ? NULL : exception, context.reg[UNCOIL_RSP]);
        walk_land(walk, context.reg, context.reg[UNCOIL_RSP], context.ip);
      }
      if (answer != _URC_CONTINUE_UNWIND || is_handler)
        return personality_failure(walk);
    }
    struct position at = walk_position(walk);
    uncoil_status status = walk_step(walk, &at);
    if (status != UNCOIL_OK || (status = walk_seek(walk, ROW_HAS_WORK, &at)) != UNCOIL_OK)
      return status_text(status);
  }
}

/* ---- Phase 1 ---- */

static COLD _Unwind_Reason_Code search_ended(const struct walk *walk,
                                             const struct exception *exception,
                                             uncoil_status status) {
  watch(THROW_FAILS, exception, walk, status);
  stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
  return fail(walk, "throw failed at ",
              status == UNCOIL_END_OF_STACK ? "no handler" : status_text(status),
              is_end_of_frames(status) ? _URC_END_OF_STACK : _URC_FATAL_PHASE1_ERROR);
}

/* Asks a ROW_ASK frame, and notes it if it is the handler's. Not inline, so that its context is off
   the stack during steps. */
static NOINLINE _Unwind_Reason_Code search_frame(const struct walk *walk,
                                                 struct exception *exception) {
  struct _Unwind_Context context;
  watch(THROW_ASKS, exception, walk, UNCOIL_OK);
  const _Unwind_Reason_Code answer = ask_personality(walk, _UA_SEARCH_PHASE, exception, &context);
  if (answer == _URC_HANDLER_FOUND) {
    watch(THROW_FINDS_HANDLER, exception, walk, UNCOIL_OK);
    exception->target = frame_identity(walk);
  } else if (UNLIKELY(answer != _URC_CONTINUE_UNWIND)) {
    return fail(walk, "throw failed at ", personality_failure(walk), _URC_FATAL_PHASE1_ERROR);
  }
  return answer;
}

/* Searches beyond a described frame, on a copy of the walk: phase 2 will start from the original. */
static NOINLINE _Unwind_Reason_Code search_beyond(const struct walk *first,
                                                  struct exception *exception) {
  struct walk walk;
  walk_copy(&walk, first);
  struct position at = walk_position(first);
  _Unwind_Reason_Code answer;
  do {
    uncoil_status status = walk_step(&walk, &at);
    if (status != UNCOIL_OK || (status = walk_seek(&walk, ROW_ASK, &at)) != UNCOIL_OK)
      return search_ended(&walk, exception, status);
    answer = search_frame(&walk, exception);
  } while (answer == _URC_CONTINUE_UNWIND);
  stats_add(UNCOIL_COUNT_FRAMES, walk.depth - first->depth);
  return answer;
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code raise_exception(struct exception *exception,
                                                         struct walk *walk) {
  struct position at = walk_begin(walk);
  exception->stop = NULL;
  watch(THROW_BEGINS, exception, walk, UNCOIL_OK);
  /* The frames before the first that has work to do are walked once, for both phases. */
  const uncoil_status status = walk_seek(walk, ROW_HAS_WORK, &at);
  stats_add(UNCOIL_COUNT_THROWS, 1);
  if (UNLIKELY(status != UNCOIL_OK))
    return search_ended(walk, exception, status);
  _Unwind_Reason_Code answer =
      (walk->row.shape & ROW_ASK) != 0 ? search_frame(walk, exception) : _URC_CONTINUE_UNWIND;
  if (answer == _URC_CONTINUE_UNWIND)
    answer = search_beyond(walk, exception);
  if (UNLIKELY(answer != _URC_HANDLER_FOUND))
    return answer;
  return fail(walk, "phase 2 failed at ", clean_up(walk, exception), _URC_FATAL_PHASE2_ERROR);
}

/* ---- Forced unwinding ---- */

static _Unwind_Reason_Code ask_stop_function(struct walk *walk, _Unwind_Action actions,
                                             struct exception *exception,
                                             struct _Unwind_Context *context) {
  context_init(context, walk, (uintptr_t)exception->stop, exception);
  if ((actions & _UA_END_OF_STACK) == 0) {
    context_show_frame(context, walk);
  } else {
    /* The psABI ends with a null stack pointer. glibc looks for the flag and for GCC's CFA. */
    context_show_rowless_frame(context, walk);
    context->reg[UNCOIL_RSP] = 0;
  }
  return exception->stop(ABI_VERSION, actions, exception->class, (void *)exception, context,
                         pointer_at(exception->target));
}

/* Returns null if the stop function let it run off the end of the stack. */
static NOINLINE cause force(struct walk *walk, struct exception *exception) {
  const _Unwind_Action actions = _UA_FORCE_UNWIND | _UA_CLEANUP_PHASE;
  struct position at = walk_position(walk);
  for (;;) {
    uncoil_status status = walk_seek(walk, ROW_ANY, &at);
    if (status != UNCOIL_OK && !is_end_of_frames(status))
      return status_text(status);
    struct _Unwind_Context context;
    if (ask_stop_function(walk, status == UNCOIL_OK ? actions : actions | _UA_END_OF_STACK,
                          exception, &context) != _URC_NO_REASON)
      return "the stop function gave an answer other than _URC_NO_REASON";
    if (status != UNCOIL_OK)
      return NULL;

    if ((walk->row.shape & ROW_CLEANUP) != 0)
      enter_cleanup(walk, at.sp, exception);
    if ((walk->row.shape & ROW_ASK) != 0) {
      watch(THROW_ASKS, exception, walk, UNCOIL_OK);
      const _Unwind_Reason_Code answer = ask_personality(walk, actions, exception, &context);
      if (answer == _URC_INSTALL_CONTEXT) {
        handover_leave(walk, NULL, 0);
        walk_land(walk, context.reg, context.reg[UNCOIL_RSP], context.ip);
      }
      if (answer != _URC_CONTINUE_UNWIND)
        return personality_failure(walk);
    }
    if ((status = walk_step(walk, &at)) != UNCOIL_OK)
      return status_text(status);
    stats_add(UNCOIL_COUNT_FRAMES, 1);
  }
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code continue_forced_unwind(struct exception *exception,
                                                                struct walk *walk) {
  walk_begin(walk);
  const cause why = force(walk, exception);
  return why == NULL ? _URC_END_OF_STACK
                     : fail(walk, "forced unwind failed at ", why, _URC_FATAL_PHASE2_ERROR);
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code force_unwind(struct exception *exception,
                                                      _Unwind_Stop_Fn stop, void *argument,
                                                      struct walk *walk) {
  if (stop == NULL)
    return _URC_FATAL_PHASE2_ERROR;
  settings_load();
  stats_add(UNCOIL_COUNT_THROWS, 1);
  exception->stop = stop;
  exception->target = address_of(argument);
  walk_mark_as_call(walk);
  watch(THROW_BEGINS, exception, walk, UNCOIL_OK);
  return continue_forced_unwind(exception, walk);
}

/* ---- After a cleanup ---- */

__attribute__((noreturn)) static COLD void cannot_resume(const struct walk *walk, cause why) {
  log_failure(walk, "cannot resume unwinding at ",
              why != NULL ? why : "the stop function did not leave");
  abort();
}

/* Steps out of the pad's frame by the row that served after this landing before. */
ALWAYS_INLINE bool leave_pad_as_before(struct walk *walk, struct cached_row *landed,
                                       struct position *at) {
  struct stride stride;
  at->last_row = landed;
  return landed != NULL &&
         row_cache_try(cached_row_at_resume(landed), at->key, &walk->memo, ROW_HAS_WORK, &stride,
                       &walk->row) &&
         (stride.shape & ROW_HAS_WORK) == 0 && walk_try_step(walk, stride, at);
}

static NOINLINE cause resume_from_pad(struct walk *walk, struct cached_row *landed,
                                      struct exception *exception) {
  const uncoil_status status = walk_describe(walk);
  if (status != UNCOIL_OK)
    return status_text(status);
  cached_row_note_resume(landed, walk->row.cached);
  return clean_up(walk, exception);
}

CALLED_FROM_ASSEMBLY void resume_unwind(struct exception *exception, struct walk *walk) {
  struct position at = walk_begin(walk);
  handover_take(walk, exception, at);
  if (UNLIKELY(exception->stop != NULL))
    cannot_resume(walk, force(walk, exception));
  struct cached_row *landed = atomic_load_explicit(&handover.row, memory_order_relaxed);
  if (UNLIKELY(!leave_pad_as_before(walk, landed, &at)))
    cannot_resume(walk, resume_from_pad(walk, landed, exception));
  const uncoil_status status = walk_seek(walk, ROW_HAS_WORK, &at);
  if (UNLIKELY(status != UNCOIL_OK))
    cannot_resume(walk, status_text(status));
  if (LIKELY((walk->row.shape & ROW_CLEANUP) != 0)) {
    stats_add(UNCOIL_COUNT_FRAMES, walk->depth);
    enter_cleanup(walk, at.sp, exception);
  }
  cannot_resume(walk, clean_up(walk, exception));
}

PUBLIC void _Unwind_DeleteException(struct _Unwind_Exception *exception) {
  const struct exception *header = (const void *)exception;
  if (header->cleanup != NULL)
    header->cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}
