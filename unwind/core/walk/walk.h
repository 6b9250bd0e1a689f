/* A walk up this thread's stack. It has two verbs: describe the frame that it is at, and step from
   a described frame to its caller. Each has its usual case inline here, and all else in walk.c. */
#pragma once

#include "unwind/core/cache/sites.h"
#include "unwind/core/step/program.h"

struct walk {
  uncoil_registers registers; /* The frame. */
  uint64_t shadow_stack;      /* Its pointer where the walk began, or 0. */
  /* The highest CFA that the inline step may reach. It is 0, and no inline case applies, unless the
     frame is at an ordinary call, with every callee-saved register known. */
  uint64_t limit;
  uint64_t depth;   /* Steps taken. */
  uint64_t cfa_gap; /* The callee's CFA less the stack pointer: 0, unless it had a rule for that. */
  struct stack_reach reach;
  struct progress_guard guard;
  struct checked_stamps checked;
  site_hint hint;
  struct site site;         /* Valid from describing a frame until the next step. */
  register_set carried;     /* As in struct caller. */
  uncoil_found_by found_by; /* By the last step that was not inline. */
  struct open_module open;
};

ALWAYS_INLINE uint64_t walk_sp(const struct walk *walk) {
  return walk->registers.value[UNCOIL_SP];
}

ALWAYS_INLINE uint64_t walk_pc(const struct walk *walk) {
  return walk->registers.value[UNCOIL_PC];
}

/* GCC's meaning of the CFA. */
ALWAYS_INLINE uint64_t walk_callee_cfa(const struct walk *walk) {
  return walk_sp(walk) + walk->cfa_gap;
}

/* ---- Beginning */

/* Sets what does not depend on where the registers came from. */
ALWAYS_INLINE void walk_reset(struct walk *walk, uint64_t depth) {
  cache_open();
  walk->hint = site_home(walk_pc(walk));
  walk->depth = depth;
  walk->cfa_gap = walk->open.code_size = walk->carried = 0;
  walk->guard.irregular_steps = walk->guard.operations = 0;
}

/* Goes on from a frame that has made an ordinary call, `depth` steps out. Keeps the checked stamps. */
ALWAYS_INLINE void walk_resume(struct walk *walk, uint64_t depth, bool is_throw) {
  walk_reset(walk, depth);
  walk->registers.known = CALL_REGISTERS;
  walk->registers.interrupted = 0;
  reach_begin(&walk->reach, walk_sp(walk), is_throw);
  walk->limit = walk->reach.high;
}

/* For registers that an entry point has captured. */
ALWAYS_INLINE void walk_begin(struct walk *walk, bool is_throw) {
  checked_init(&walk->checked);
  walk_resume(walk, 0, is_throw);
}

/* Begins a backtrace at `walk->registers`, which may be anything. */
void walk_begin_anywhere(struct walk *walk);

/* The registers in a ucontext_t that is known to be readable. `saved_at` may be null. */
void registers_in_ucontext(uint64_t ucontext, uncoil_registers *registers, uint64_t *saved_at);

/* Begins a backtrace at the instruction that a signal interrupted. False if `ucontext` is unreadable. */
bool walk_begin_at_signal(struct walk *walk, const void *ucontext);

/* ---- Describing */

/* With `for_throw`, the site also says what a throw has to do there. */
uncoil_status walk_describe_any(struct walk *walk, bool for_throw);

/* Takes the frame's site from the cache. One that a backtrace left there may not do for a throw. */
ALWAYS_INLINE bool walk_recall(struct walk *walk, site_hint *hint, bool is_interrupted,
                               bool for_throw) {
  return site_recall(hint, walk_pc(walk), is_interrupted, &walk->checked,
                     for_throw ? SITE_PART_THROW : SITE_PART_ALL, &walk->site, NULL) &&
         !(for_throw && (walk->site.shape & SITE_UNPREDICTED) != 0);
}

/* Finds the frame's site. UNCOIL_END_OF_STACK if the last step left the outermost frame. */
ALWAYS_INLINE uncoil_status walk_describe(struct walk *walk, bool for_throw) {
  site_hint hint = walk->hint;
  if (UNLIKELY(walk->limit == 0 || !walk_recall(walk, &hint, false, for_throw)))
    return walk_describe_any(walk, for_throw);
  walk->hint = hint;
  return UNCOIL_OK;
}

/* Whether a walk that stopped for this reason has simply run out of frames. */
static inline bool is_end_of_frames(uncoil_status status) {
  return status == UNCOIL_END_OF_STACK || status == UNCOIL_NO_TABLE || status == UNCOIL_BAD_ADDRESS;
}

/* ---- Stepping. `saved_at` is null, or is kept up to date with the address where each register is
   saved: 0 for nowhere, and junk for the stack pointer. */

ALWAYS_INLINE bool walk_step_is_usual(const struct walk *walk, uint64_t *cfa) {
  return LIKELY(walk->limit != 0) &&
         step_is_usual(&walk->site, walk_sp(walk), &walk->registers.value[UNCOIL_FP], walk->limit,
                       cfa);
}

ALWAYS_INLINE void walk_take_step(struct walk *walk, uint64_t shape, uint64_t cfa,
                                  uint64_t *saved_at) {
  shape_step(shape, cfa, walk->registers.value, saved_at);
  walk->registers.value[UNCOIL_SP] = cfa;
  walk->registers.value[UNCOIL_PC] = shape_return_address(shape, cfa, walk->reach.is_throw);
  walk->depth++;
}

uncoil_status walk_step_any(struct walk *walk, uint64_t *saved_at);

/* Steps from a described frame to its caller. On failure the walk stays where it is. */
ALWAYS_INLINE uncoil_status walk_step(struct walk *walk, uint64_t *saved_at) {
  uint64_t cfa;
  if (!walk_step_is_usual(walk, &cfa))
    return walk_step_any(walk, saved_at);
  walk_take_step(walk, walk->site.shape, cfa, saved_at);
  return UNCOIL_OK;
}

/* Takes a step that was worked out elsewhere. */
uncoil_status walk_move_to(struct walk *walk, const struct caller *caller);

/* The psABI's CFA of a described frame, or 0. */
uint64_t walk_cfa(struct walk *walk);

/* ---- The lines of UNCOIL_LOG=1 */

/* A frame that has just been described, with that result. */
COLD void log_frame(const struct walk *walk, uncoil_status status);

/* `what`, which ends in "at ", the frame, and `remark`. Prints whether or not the log is on. */
COLD void log_place(const struct walk *walk, const char *what, const char *remark);

/* ---- Landing */

/* The shadow stack has a word for the call into the unwinder, and one for each step. That holds for
   signal frames too: the kernel pushes the trampoline's address and a token. */
ALWAYS_INLINE uint64_t walk_shadow_word(const struct walk *walk) {
  return walk->shadow_stack + walk->depth * sizeof(uint64_t);
}

/* A branch, so that all that follows the landing need not wait for the site to load. */
ALWAYS_INLINE uint64_t sp_at_pad(uint64_t sp, uint64_t args_size) {
  if (UNLIKELY(args_size != 0)) {
    sp += args_size;
    __asm__ volatile("" : "+r"(sp));
  }
  return sp;
}

/* Goes on at `pc` in the described frame, with the registers in `value`. */
__attribute__((noreturn)) ALWAYS_INLINE void walk_land(const struct walk *walk,
                                                       const uint64_t *value, uint64_t pc) {
  land(value, sp_at_pad(value[UNCOIL_SP], walk->site.args_size), pc,
       walk->shadow_stack == 0 ? 0 : walk_shadow_word(walk) + sizeof(uint64_t));
}
