/* The warm route of array backtraces, over their own cache (outlines.h). */
#pragma once

#include "unwind/trace/outlines.h"

struct array_walk {
  uint64_t pc, sp, fp; /* The frame. */
  void **at, **end;    /* Where its address goes, and the array's end. */
  outline_hint hint;
  uint64_t overwritten; /* From outlines_begin_reading. */
  uint32_t tag;         /* A checked stamp's, which the next frames are likely to share. */
  bool is_interrupted, may_guess;
  bool has_descended; /* A signal's context has led down to another stack. */
  struct stack_reach reach;
  struct checked_stamps checked;
  struct open_module open;
};

enum array_outcome {
  ARRAY_GOES_ON,
  ARRAY_IS_DONE,
  ARRAY_NEEDS_WALK, /* The frame may need any register. */
  ARRAY_MISREAD,    /* The cache changed meanwhile, and nothing that was stored counts. */
};

/* The caller has set the frame, the array, `may_guess`, and `reach`. */
ALWAYS_INLINE void array_walk_begin(struct array_walk *walk) {
  walk->overwritten = outlines_begin_reading();
  walk->hint = outline_home(walk->pc);
  checked_init(&walk->checked);
  walk->tag = tag_of_stamp(walk->checked.permanent);
  walk->has_descended = false;
  walk->open.code_size = 0;
}

/* Goes on through the cached, ordinary frames of the modules that have `tag`. True at the stack's or
   the array's end. */
ALWAYS_INLINE bool follow_usual_steps(struct array_walk *walk) {
  const uint64_t limit = reach_limit(&walk->reach, walk->sp);
  const uint32_t tag = walk->tag;
  void **at = walk->at, **const end = walk->end;
  uint64_t pc = walk->pc, sp = walk->sp, fp = walk->fp;
  outline_hint hint = walk->hint;
  struct tagged_outline kept;
  uint64_t cfa_offset;
  if (UNLIKELY(limit == 0 || tag == 0))
    return false;
  for (outline_hint next = hint; LIKELY(outline_recall(&next, pc, &kept, &cfa_offset));
       hint = next) {
    uint64_t base = sp;
    if (UNLIKELY(kept.tag != tag + OUTLINE_FROM_SP)) {
      if (kept.tag == tag + OUTLINE_OUTERMOST) {
        *at = pointer_at(pc);
        walk->at = at + 1;
        return true;
      }
      if (UNLIKELY(kept.tag != tag + OUTLINE_FROM_FP || fp < sp || fp > limit))
        break;
      base = fp;
    }
    const uint64_t cfa = base + cfa_offset;
    if (UNLIKELY(cfa > limit))
      break;
    *at++ = pointer_at(pc);
    pc = outline_step(kept.outline, cfa, &fp);
    sp = cfa;
    if (UNLIKELY(at == end))
      break;
  }
  walk->pc = pc;
  walk->sp = sp;
  walk->fp = fp;
  walk->at = at;
  walk->hint = hint;
  return at == end;
}

/* Goes on for as long as it can, and learns what is not cached. Never gives ARRAY_GOES_ON. */
enum array_outcome follow_any_steps(struct array_walk *walk);

ALWAYS_INLINE enum array_outcome array_walk_run(struct array_walk *walk) {
  const enum array_outcome outcome =
      !walk->is_interrupted && follow_usual_steps(walk) ? ARRAY_IS_DONE : follow_any_steps(walk);
  if (!outlines_were_steady(walk->overwritten))
    return ARRAY_MISREAD;
  if (LIKELY(outcome == ARRAY_IS_DONE))
    reach_ended_well(&walk->reach);
  return outcome;
}
