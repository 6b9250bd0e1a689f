/* Address ranges that are gathered, sorted once and then searched: symbols, mappings, modules. */
#pragma once

#include "unwind/tools/elf/arena.h"

struct range {
  uint64_t start, end;
  void *item;
  uint64_t reach; /* The greatest end of this range and those before it. */
};

/* Empty when zeroed. */
struct ranges {
  struct range *at;
  size_t count;
};

/* Both return false if out of memory. Ranges with one start keep the order of their adding. */
bool ranges_add(struct ranges *ranges, struct arena *arena, uint64_t start, uint64_t end,
                void *item);
bool ranges_sort(struct ranges *ranges);

/* How many of the sorted ranges start at or before `address`. */
size_t ranges_rank(const struct ranges *ranges, uint64_t address);

/* The last of the sorted ranges that holds `address`, or null. */
const struct range *ranges_find(const struct ranges *ranges, uint64_t address);
