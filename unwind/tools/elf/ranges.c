#include "unwind/tools/elf/ranges.h"

#include <string.h>

bool ranges_add(struct ranges *ranges, struct arena *arena, uint64_t start, uint64_t end,
                void *item) {
  struct range *at = arena_grow(arena, ranges->at, ranges->count, sizeof *at);
  if (at == NULL)
    return false;
  ranges->at = at;
  at[ranges->count++] = (struct range){.start = start, .end = end, .item = item};
  return true;
}

static void sort_by_byte(struct ranges *ranges, struct range *spare, unsigned shift) {
  size_t next[UINT8_MAX + 2] = {0};
  for (size_t i = 0; i < ranges->count; i++)
    next[(ranges->at[i].start >> shift & UINT8_MAX) + 1]++;
  for (size_t byte = 0; byte < UINT8_MAX; byte++)
    next[byte + 1] += next[byte];
  for (size_t i = 0; i < ranges->count; i++)
    spare[next[ranges->at[i].start >> shift & UINT8_MAX]++] = ranges->at[i];
  memcpy(ranges->at, spare, ranges->count * sizeof *spare);
}

/* A radix sort: stable, and three or four passes for the symbols of any file. */
bool ranges_sort(struct ranges *ranges) {
  uint64_t varying_bits = 0;
  bool is_sorted = true;
  for (size_t i = 1; i < ranges->count; i++) {
    varying_bits |= ranges->at[i - 1].start ^ ranges->at[i].start;
    is_sorted &= ranges->at[i - 1].start <= ranges->at[i].start;
  }
  if (!is_sorted) {
    struct arena scratch = {0};
    struct range *spare = arena_allocate(&scratch, ranges->count, sizeof *spare);
    if (spare == NULL)
      return false;
    for (unsigned shift = 0; shift < 64; shift += CHAR_BIT)
      if ((varying_bits >> shift & UINT8_MAX) != 0)
        sort_by_byte(ranges, spare, shift);
    arena_release(&scratch);
  }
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
