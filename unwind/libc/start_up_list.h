/* The files that were certainly loaded with the program, in the loader's order. Their records are
   never freed, so the list is followed without its lock. */
#pragma once

#include <link.h>

#include "unwind/core/base/compiler.h"

/* A null link ends it. A static program has none. */
struct start_up_list {
  const struct link_map *link;
  uint64_t loader_bias;
};

/* These two are in the C library's folder. */
struct start_up_list start_up_first(void);
struct start_up_list start_up_next(struct start_up_list list);

/* The first definition of `name` in those files, as the loader would bind it, or 0. */
uint64_t start_up_definition(const char *name);
