/* The warm path of array backtraces. It follows %rip, %rsp and %rbp alone, by the dense table where
   that has the step, and else by the site cache or a past guess. With nothing cached, it does nothing. */
#pragma once

#include "unwind/core/walk/walk.h"

/* Stores the addresses from the walk's frame on, and returns how many. Leaves the walk where it is.
   Sets `*is_done` if it reached the outermost frame; short of that and of `capacity`, the next frame
   needs a full walk. */
int quick_walk(struct walk *walk, bool may_guess, void **addresses, int capacity, bool *is_done);
