/* Finds the recursion in a stack. Only frames that repeat an earlier one are folded, so every
   different frame is still printed once. */
#pragma once

#include "unwind/tools/elf/arena.h"

/* Frames that one line stands for. */
struct fold {
  size_t count;  /* 0 if none begins here. */
  size_t period; /* They repeat this many frames before them, whole. 0 if they follow no order. */
};

/* `frames` are addresses, or other numbers that are equal for frames that look the same. Returns a
   fold for each, or null if out of memory. To print them, start at 0, and skip what a fold counts. */
const struct fold *find_folds(const uint64_t *frames, size_t count, struct arena *arena);

/* The line for a fold that begins at frame number `first`. */
const char *fold_text(const struct fold *fold, size_t first, struct arena *arena);
