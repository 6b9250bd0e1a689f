/* A throw, from its entry points on. This is the warm route: a walk over cached sites, with all that a
   step waits for in the CPU's registers. Of struct walk it uses only the registers and the checked
   stamps. Where it cannot go on, warm_leave makes a whole walk of it for the general route. */
#include <stdlib.h>

#include "unwind/core/abi/phase.h"
#include "unwind/core/cache/answers.h"

struct warm {
  struct walk *walk;
  uint64_t sp, pc; /* The walk's are not kept up. */
  uint64_t depth, limit;
  site_hint hint;
  struct site site; /* The part that warm_describe was asked for. */
};

ALWAYS_INLINE struct warm warm_begin(struct walk *walk, uint64_t pc, uint64_t sp, uint64_t limit) {
  return (struct warm){.walk = walk, .sp = sp, .pc = pc, .limit = limit, .hint = site_home(pc)};
}

ALWAYS_INLINE bool warm_describe(struct warm *warm, enum site_part part) {
  return site_recall(&warm->hint, warm->pc, false, &warm->walk->checked, part, &warm->site, NULL);
}

ALWAYS_INLINE bool warm_step(struct warm *warm) {
  uint64_t *value = warm->walk->registers.value;
  uint64_t cfa;
  if (!step_is_usual(&warm->site, warm->sp, &value[UNCOIL_FP], warm->limit, &cfa))
    return false;
  shape_step(warm->site.shape, cfa, value, NULL);
  warm->sp = cfa;
  warm->pc = shape_return_address(warm->site.shape, cfa, true);
  warm->depth++;
  return true;
}

ALWAYS_INLINE void warm_leave(const struct warm *warm) {
  struct walk *walk = warm->walk;
  walk->registers.value[UNCOIL_SP] = warm->sp;
  walk->registers.value[UNCOIL_PC] = warm->pc;
  walk_resume(walk, warm->depth, true);
}

/* ---- Phase 1: the search for a handler */

/* True at a frame that is known to catch the exception, whose header it has then filled in. */
ALWAYS_INLINE bool search_warm(struct warm *warm, struct exception *exception) {
  while (LIKELY(warm_describe(warm, SITE_PART_SEARCH))) {
    if (UNLIKELY((warm->site.shape & SITE_ASK) != 0)) {
      if (UNLIKELY((warm->site.shape & SITE_CLAUSES) == 0))
        break;
      const enum answer_kind kind = answer_kind(answer_recall(
          warm->pc, exception, &warm->walk->checked, &cxx_header_of(exception)->found));
      if (kind == ANSWER_CATCH)
        return true;
      if (UNLIKELY(!answer_is_known(kind)))
        break;
    }
    if (UNLIKELY(!warm_step(warm)))
      break;
  }
  return false;
}

/* AddressSanitizer's wrapper of _Unwind_RaiseException calls this, to forget the red zones of the frames
   that a throw leaves. A preloaded uncoil comes ahead of that wrapper. */
extern void __asan_handle_no_return(void) __attribute__((weak, visibility("default")));

static NOINLINE void announce_throw(const struct exception *exception, const struct walk *walk) {
  if (__asan_handle_no_return != NULL)
    __asan_handle_no_return();
  cache_open();
  stats_add(UNCOIL_COUNT_THROWS, 1);
  watch_call(THROW_BEGINS, exception, walk_pc(walk), walk_sp(walk), 0);
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code run_search_phase(struct exception *exception,
                                                          struct walk *walk) {
  exception->stop = NULL;
  if (UNLIKELY(__asan_handle_no_return != NULL || !cache_is_open() ||
               setting_is_on(SETTING_STATS | SETTING_WATCH | SETTING_LOG)))
    announce_throw(exception, walk);
  checked_init(&walk->checked);
  struct warm warm = warm_begin(walk, walk_pc(walk), walk_sp(walk), plausible_limit(walk_sp(walk)));
  if (UNLIKELY(!search_warm(&warm, exception))) {
    warm_leave(&warm);
    return search_general(walk, exception);
  }
  exception->target = warm.sp;
  stats_add(UNCOIL_COUNT_FRAMES, warm.depth);
  watch_call(THROW_FINDS_HANDLER, exception, warm.pc, warm.sp, warm.depth);
  return _URC_HANDLER_FOUND;
}

/* ---- Phase 2: from each landing pad to the next, as far as the handler's. Nothing is carried from one
   pad to the next but the exception, so a destructor may throw, move to another thread or fiber, or
   rewrite the stack. */

__attribute__((noreturn)) ALWAYS_INLINE void
land_warm(const struct warm *warm, const struct exception *exception, uint64_t selector) {
  uint64_t *value = warm->walk->registers.value;
  stats_add(UNCOIL_COUNT_FRAMES, warm->depth);
  if (selector != 0)
    watch_call(THROW_LANDS, exception, warm->pc, warm->sp, warm->depth);
  value[PAD_EXCEPTION_REGISTER] = address_of(exception);
  value[PAD_SELECTOR_REGISTER] = selector;
  land(value, sp_at_pad(warm->sp, warm->site.args_size), warm->site.landing_pad, 0);
}

/* Returns if it cannot reach the next landing, at the frame that stopped it. */
ALWAYS_INLINE void clean_up_warm(struct warm *warm, const struct exception *exception) {
  while (LIKELY(warm_describe(warm, SITE_PART_LANDING))) {
    if (warm->sp == exception->target) {
      const uint64_t selector = chosen_selector(&warm->site, exception);
      if (UNLIKELY(selector == 0))
        break;
      land_warm(warm, exception, selector);
    }
    if (LIKELY((warm->site.shape & SITE_HAS_WORK) != 0)) {
      const enum move move = recall_move(&warm->site, warm->pc, exception, &warm->walk->checked);
      if (LIKELY(move == MOVE_LAND))
        land_warm(warm, exception, 0);
      if (UNLIKELY(move == MOVE_ASK))
        break;
    }
    if (UNLIKELY(!warm_step(warm)))
      break;
  }
}

/* Steps out of the frame that called _Unwind_Resume, which nearly always has no work. Outside the
   loop, this step has branches of its own for the CPU to predict. */
ALWAYS_INLINE void leave_pad(struct warm *warm) {
  if (LIKELY(warm_describe(warm, SITE_PART_STEP) && (warm->site.shape & SITE_HAS_WORK) == 0))
    warm_step(warm);
  warm->hint = site_home(warm->pc);
}

/* Returns only on failure. Only the general route compares each frame with a shadow stack. */
ALWAYS_INLINE failure clean_up_from(struct walk *walk, uint64_t pc, uint64_t sp, bool is_in_pad,
                                    struct exception *exception) {
  /* Phase 1 has read the stack as far as the handler's frame, so that is the limit. */
  struct warm warm = warm_begin(walk, pc, sp, exception->target);
  if (LIKELY(walk->shadow_stack == 0)) {
    if (is_in_pad)
      leave_pad(&warm);
    clean_up_warm(&warm, exception);
  }
  warm_leave(&warm);
  return clean_up_general(walk, exception);
}

CALLED_FROM_ASSEMBLY _Unwind_Reason_Code run_cleanup_phase(struct exception *exception,
                                                           struct walk *walk) {
  const failure cause = clean_up_from(walk, walk_pc(walk), walk_sp(walk), false, exception);
  if (setting_is_on(SETTING_LOG))
    report_failure(walk, "phase 2 failed at ", cause);
  return _URC_FATAL_PHASE2_ERROR;
}

CALLED_FROM_ASSEMBLY void resume_unwind(struct exception *exception, struct walk *walk, uint64_t pc,
                                        uint64_t sp) {
  failure cause;
  cache_open(); /* Another unwinder may have begun the throw. */
  if (LIKELY(exception->stop == NULL)) {
    checked_init(&walk->checked);
    cause = clean_up_from(walk, pc, sp, true, exception);
    if (cache_was_wrong(walk, cause, NULL))
      own_resume(exception);
  } else {
    walk->registers.value[UNCOIL_PC] = pc;
    walk->registers.value[UNCOIL_SP] = sp;
    cause = run_forced_phase(walk, exception);
  }
  /* After a cleanup there is nobody to return an error to. */
  report_failure(walk, "cannot resume unwinding at ", cause);
  abort();
}
