#include "unwind/tools/cli/stack/folds.h"

enum {
  /* Fewer frames than these are easier to read than a line about them. */
  SHORTEST_REGULAR_FOLD = 8,
  SHORTEST_IRREGULAR_FOLD = 64,
  /* Frames kept at each end of an irregular fold, to show how the recursion goes. */
  IRREGULAR_MARGIN = 8,
  LONGEST_PERIOD = 256,
};

/* For each frame, whether an earlier one is the same. */
static bool *find_repeats(const uint64_t *frames, size_t count, struct arena *arena) {
  const size_t capacity = 2 * count;
  const uint64_t **seen = arena_allocate(arena, capacity, sizeof *seen);
  bool *is_repeat = seen != NULL ? arena_allocate(arena, count, sizeof *is_repeat) : NULL;
  for (size_t i = 0; is_repeat != NULL && i < count; i++) {
    size_t at = (frames[i] * UINT64_C(0x9e3779b97f4a7c15) >> 32) % capacity;
    while (seen[at] != NULL && *seen[at] != frames[i])
      at = (at + 1) % capacity;
    is_repeat[i] = seen[at] != NULL;
    seen[at] = &frames[i];
  }
  return is_repeat;
}

/* The most frames from `start` that are whole rounds of those just before it, which must all have
   been printed: they begin at `printed` or later. */
static struct fold regular_fold(const uint64_t *frames, size_t printed, size_t start, size_t end) {
  struct fold best = {0};
  for (size_t period = 1; period <= LONGEST_PERIOD && period <= start - printed; period++) {
    size_t count = 0;
    while (start + count < end && frames[start + count] == frames[start + count - period])
      count++;
    count -= count % period;
    if (count > best.count && count >= 2 * period && count >= SHORTEST_REGULAR_FOLD)
      best = (struct fold){count, period};
  }
  return best;
}

/* Folds frames that all repeat earlier ones. Where that leaves too many lines, as in a parser that
   descends by different rules, all but the two ends become one fold. */
static void fold_repeats(const uint64_t *frames, size_t *printed, size_t start, size_t end,
                         struct fold *folds) {
  size_t lines = 0, after_margin = start;
  for (size_t at = start; at < end && lines < SHORTEST_IRREGULAR_FOLD;) {
    const struct fold fold = folds[at] = regular_fold(frames, *printed, at, end);
    at += fold.count != 0 ? fold.count : 1;
    if (fold.count != 0)
      *printed = at;
    if (++lines == IRREGULAR_MARGIN)
      after_margin = at;
  }
  if (lines < SHORTEST_IRREGULAR_FOLD)
    return;
  *printed = end - IRREGULAR_MARGIN;
  folds[after_margin] = (struct fold){*printed - after_margin, 0};
  for (size_t at = *printed; at < end; at++)
    folds[at].count = 0;
}

const struct fold *find_folds(const uint64_t *frames, size_t count, struct arena *arena) {
  const bool *is_repeat = find_repeats(frames, count, arena);
  struct fold *folds = is_repeat != NULL ? arena_allocate(arena, count, sizeof *folds) : NULL;
  for (size_t start = 0, printed = 0; folds != NULL && start < count;) {
    size_t end = start;
    while (end < count && is_repeat[end])
      end++;
    fold_repeats(frames, &printed, start, end, folds);
    start = end + 1;
  }
  return folds;
}

const char *fold_text(const struct fold *fold, size_t first, struct arena *arena) {
  const char *range = arena_format(arena, "... #%zu to #%zu", first, first + fold->count - 1);
  if (fold->period == 0)
    return arena_format(arena, "%s: %zu more frames, each the same as one above", range,
                        fold->count);
  if (fold->period == 1)
    return arena_format(arena, "%s: #%zu repeats %zu more times", range, first - 1, fold->count);
  return arena_format(arena, "%s: #%zu to #%zu repeat %zu more times", range, first - fold->period,
                      first - 1, fold->count / fold->period);
}
