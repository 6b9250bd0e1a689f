/* What the recorded throws would have cost on the program's own unwinder, and whether they got all
   of uncoil's speed. */
#pragma once

#include "unwind/tools/cli/throws/throw_path.h"

struct counted_path {
  uint32_t reference;
  uint64_t landings, ticks;
};

/* Empty when zeroed. */
struct saving {
  const char *unwinder; /* The library's name. Null if no throw was caught. */
  double nanoseconds;   /* How much longer it would have taken. */
  bool is_unknown;      /* That library could not be timed. */
  const char *advice;   /* Lines on throws that missed the fast path, or null. */
};

void saving_add(struct saving *saving, struct frame_namer *namer, const struct counted_path *paths,
                size_t count);
