#include "unwind/tools/elf/ranges.h"

#include "unwind/core/dwarf/sort.h"

bool ranges_add(struct ranges *ranges, struct arena *arena, uint64_t start, uint64_t end,
                void *item) {
  struct range *at = arena_grow(arena, ranges->at, ranges->count, sizeof *at);
  if (at == NULL)
    return false;
  ranges->at = at;
  at[ranges->count++] = (struct range){.start = start, .end = end, .item = item};
  return true;
}

bool ranges_sort(struct ranges *ranges) {
  struct arena scratch = {0};
  void *spare = arena_allocate(&scratch, sort_spare_bytes(ranges->count, sizeof *ranges->at), 1);
  if (spare == NULL)
    return false;
  sort_by_address(ranges->at, ranges->count, sizeof *ranges->at, spare);
  arena_release(&scratch);
  uint64_t reach = 0;
  for (size_t i = 0; i < ranges->count; i++)
    ranges->at[i].reach = reach = ranges->at[i].end > reach ? ranges->at[i].end : reach;
  return true;
}

size_t ranges_rank(const struct ranges *ranges, uint64_t address) {
  size_t low = 0;
  for (size_t high = ranges->count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (ranges->at[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const struct range *ranges_find(const struct ranges *ranges, uint64_t address) {
  for (size_t i = ranges_rank(ranges, address); i-- > 0 && ranges->at[i].reach > address;)
    if (ranges->at[i].end > address)
      return &ranges->at[i];
  return NULL;
}
