#include "unwind/trace/array_walk.h"

#include "unwind/core/base/settings.h"
#include "unwind/trace/guess.h"

/* From a cached site if a throw has been here or the code is registered, and else from the tables. */
static NOINLINE struct tagged_outline learn_outline(struct array_walk *walk) {
  uncoil_registers frame;
  frame.value[UNCOIL_PC] = walk->pc;
  frame.interrupted = walk->is_interrupted;
  const uint64_t key = site_key(walk->pc, walk->is_interrupted);
  struct site site;
  struct stamp stamp = {0};
  site_hint hint = cache_is_open() ? site_home(key) : NULL;
  const bool was_cached =
      hint != NULL && site_recall(&hint, walk->pc, walk->is_interrupted, &walk->checked,
                                  SITE_PART_STEP, &site, &stamp.value);
  const uncoil_status status =
      was_cached ? UNCOIL_OK
                 : site_from_tables(&frame, &walk->checked, &walk->open, false, &site, &stamp);
  if (!was_cached)
    stats_add(UNCOIL_COUNT_CACHE_MISSES, 1);
  if ((status != UNCOIL_OK && status != UNCOIL_NO_TABLE) || !settings_allow_caching() ||
      (status == UNCOIL_NO_TABLE && walk->is_interrupted))
    return (struct tagged_outline){0, OUTLINE_COMPLEX};
  const struct tagged_outline kept =
      status == UNCOIL_OK
          ? outline_of_site(&site, stamp.value)
          : (struct tagged_outline){0, tag_of_stamp(stamp.value) + OUTLINE_NO_TABLE};
  if (!outline_keep(key, kept, &walk->hint) && status == UNCOIL_OK && !was_cached) {
    cache_open();
    site_keep(&frame, &site, stamp, &hint);
  }
  return kept;
}

static bool leave_by_outline(struct array_walk *walk, uint32_t outline, bool is_from_fp) {
  const uint64_t base = is_from_fp ? walk->fp : walk->sp;
  const uint64_t cfa = base + outline_cfa_offset(outline);
  if (cfa <= walk->sp ||
      !reach_extend(&walk->reach, is_from_fp ? 0 : base, cfa - outline_depth(outline), cfa))
    return false;
  walk->pc = outline_step(outline, cfa, &walk->fp);
  walk->sp = cfa;
  return true;
}

static bool leave_signal_frame(struct array_walk *walk) {
  const uint64_t context = ucontext_at(walk->sp);
  if (!reach_extend(&walk->reach, walk->sp, context, context + UCONTEXT_BYTES))
    return false;
  const uint64_t sp = load_word(place_in_ucontext(context, UNCOIL_SP));
  /* A second descent might be a circle, which only a full walk can tell. */
  if (sp <= walk->sp && walk->has_descended)
    return false;
  walk->has_descended |= sp <= walk->sp;
  walk->pc = load_word(place_in_ucontext(context, UNCOIL_PC));
  walk->fp = load_word(place_in_ucontext(context, UNCOIL_FP));
  walk->sp = sp;
  reach_follow_signal(&walk->reach, sp);
  return true;
}

static bool leave_realigned(struct array_walk *walk, uint32_t distance) {
  const uint64_t fp = walk->fp;
  if (fp - distance < walk->sp || !reach_extend(&walk->reach, 0, fp - distance, fp + SLOT_BYTES))
    return false;
  const uint64_t cfa = load_word(fp - distance), callers_fp = load_word(fp);
  if (cfa <= fp || !reach_extend(&walk->reach, 0, cfa - SLOT_BYTES, cfa))
    return false;
  walk->pc = load_word(cfa - SLOT_BYTES);
  walk->sp = cfa;
  walk->fp = callers_fp;
  return true;
}

static bool repeat_guess(struct array_walk *walk) {
  const uint64_t fp = walk->fp;
  if (!may_be_frame_pointer(walk->sp, fp) ||
      !reach_extend(&walk->reach, 0, fp, fp + sizeof(struct frame_link)))
    return false;
  const uint64_t return_address = load_word(fp + offsetof(struct frame_link, return_address));
  if (return_address == 0 || !past_guesses_have(walk->pc, return_address))
    return false;
  walk->pc = return_address;
  walk->sp = fp + sizeof(struct frame_link);
  walk->fp = load_word(fp);
  return true;
}

ALWAYS_INLINE enum array_outcome take_step(struct array_walk *walk, struct tagged_outline kept) {
  const enum outline_kind kind = kept.tag & OUTLINE_KIND_MASK;
  void *const address = pointer_at(walk->pc);
  bool is_last = kind == OUTLINE_OUTERMOST || walk->at + 1 == walk->end;
  if (kind == OUTLINE_NO_TABLE) {
    /* Outside a module's code, only a full walk can tell whether this is a frame at all. */
    const bool starts_stack = walk->may_guess && past_guesses_have(walk->pc, 0);
    is_last = starts_stack || (kept.tag != kind && (is_last || !walk->may_guess));
  }
  if (kind == OUTLINE_COMPLEX ||
      !(is_last                     ? true
        : kind <= OUTLINE_FROM_FP   ? leave_by_outline(walk, kept.outline, kind == OUTLINE_FROM_FP)
        : kind == OUTLINE_SIGNAL    ? leave_signal_frame(walk)
        : kind == OUTLINE_REALIGNED ? leave_realigned(walk, kept.outline)
                                    : walk->may_guess && repeat_guess(walk)))
    return ARRAY_NEEDS_WALK;
  *walk->at++ = address;
  walk->is_interrupted = kind == OUTLINE_SIGNAL;
  if (kept.tag != kind)
    walk->tag = kept.tag - kind;
  return is_last || walk->at == walk->end ? ARRAY_IS_DONE : ARRAY_GOES_ON;
}

enum array_outcome follow_any_steps(struct array_walk *walk) {
  for (;;) {
    struct tagged_outline kept;
    if (walk->pc == 0 && !walk->is_interrupted)
      return ARRAY_IS_DONE;
    if (!outline_recall(&walk->hint, site_key(walk->pc, walk->is_interrupted), &kept,
                        &(uint64_t){0}) ||
        ((kept.tag & ~(uint32_t)OUTLINE_KIND_MASK) != walk->tag &&
         !outline_holds(kept, &walk->checked, walk->pc - !walk->is_interrupted))) {
      /* Learning may overwrite an entry itself. */
      if (!outlines_were_steady(walk->overwritten))
        return ARRAY_MISREAD;
      kept = learn_outline(walk);
      walk->overwritten = outlines_begin_reading();
    }
    const enum array_outcome outcome = take_step(walk, kept);
    if (outcome != ARRAY_GOES_ON)
      return outcome;
    if (!walk->is_interrupted && follow_usual_steps(walk))
      return ARRAY_IS_DONE;
  }
}
