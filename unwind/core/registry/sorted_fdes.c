#include "unwind/core/registry/sorted_fdes.h"

struct fde_extent {
  uint64_t start;
  uint32_t length; /* At most UINT32_MAX, whatever the FDE says. */
  uint32_t offset; /* Of the FDE, from the first record. */
};

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
enum { BYTES_PER_SAMPLE = 512 };

struct sorted_fdes {
  size_t mapped_bytes, count;
  uint64_t first;
  bool is_disjoint;
  bool is_sample;          /* Each extent is the first of some FDEs that ascend. */
  uint32_t places[DIGITS]; /* For sorting. A signal handler's stack has no room for them. */
  struct fde_extent extents[];
};

static void move_by_digit(struct sorted_fdes *sorted, const struct fde_extent *from,
                          struct fde_extent *to, uint64_t lowest, uint32_t shift) {
  volatile uint32_t *cleared = sorted->places; /* Not memset, which a sanitizer interposes. */
  for (size_t digit = 0; digit < DIGITS; digit++)
    cleared[digit] = 0;
  uint32_t *places = sorted->places;
  for (size_t i = 0; i < sorted->count; i++)
    places[((from[i].start - lowest) >> shift) % DIGITS]++;
  for (uint32_t digit = 0, place = 0; digit < DIGITS; digit++) {
    const uint32_t count = places[digit];
    places[digit] = place;
    place += count;
  }
  for (size_t i = 0; i < sorted->count; i++)
    to[places[((from[i].start - lowest) >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, out to spare pages and back for each two digits. */
static bool sort_extents(struct sorted_fdes *sorted, uint64_t lowest, uint64_t highest) {
  const size_t size = sorted->count * sizeof(struct fde_extent);
  struct fde_extent *spare = system_map(size);
  if (spare == NULL)
    return false;
  for (uint32_t shift = 0; shift < 64 && (highest - lowest) >> shift != 0;
       shift += 2 * DIGIT_BITS) {
    move_by_digit(sorted, sorted->extents, spare, lowest, shift);
    move_by_digit(sorted, spare, sorted->extents, lowest, shift + DIGIT_BITS);
  }
  system_unmap(spare, size);
  return true;
}

static bool is_disjoint(const struct sorted_fdes *sorted) {
  uint64_t reached = 0;
  for (size_t i = 0; i < sorted->count; i++) {
    if (sorted->extents[i].start < reached || sorted->extents[i].length == UINT32_MAX)
      return false;
    reached = sorted->extents[i].start + sorted->extents[i].length;
  }
  return true;
}

static size_t count_fdes(struct table_scan scan, uint64_t first) {
  size_t count = 0;
  for (struct scanned_fde fde = table_scan_next(&scan, first); fde.record != 0;
       fde = table_scan_next(&scan, fde.next))
    count++;
  return count;
}

struct sorted_fdes *sorted_fdes_make(struct table_scan *scan, uint64_t first, bool ascends) {
  const size_t room =
      ascends ? (scan->limit - first) / BYTES_PER_SAMPLE + 1 : count_fdes(*scan, first);
  const size_t size = sizeof(struct sorted_fdes) + room * sizeof(struct fde_extent);
  struct sorted_fdes *sorted = system_map(size);
  if (sorted == NULL)
    return NULL;
  sorted->mapped_bytes = size;
  sorted->first = first;
  sorted->is_sample = ascends;

  uint64_t lowest = UINT64_MAX, highest = 0, next_listed = first;
  size_t count = 0;
  for (struct scanned_fde fde = table_scan_next(scan, first); fde.record != 0 && count < room;
       fde = table_scan_next(scan, fde.next)) {
    if (fde.record < next_listed)
      continue;
    next_listed = ascends ? fde.record + BYTES_PER_SAMPLE : 0;
    const uint64_t length = fde.end - fde.start;
    sorted->extents[count++] =
        (struct fde_extent){fde.start, length < UINT32_MAX ? (uint32_t)length : UINT32_MAX,
                            (uint32_t)(fde.record - first)};
    lowest = fde.start < lowest ? fde.start : lowest;
    highest = fde.start > highest ? fde.start : highest;
  }
  sorted->count = count;
  if (!ascends && count != 0 && !sort_extents(sorted, lowest, highest)) {
    sorted_fdes_free(sorted);
    return NULL;
  }
  sorted->is_disjoint = is_disjoint(sorted);
  return sorted;
}

void sorted_fdes_free(struct sorted_fdes *sorted) {
  if (sorted != NULL)
    system_unmap(sorted, sorted->mapped_bytes);
}

bool sorted_fdes_search(const struct sorted_fdes *sorted, struct table_scan *scan, uint64_t start,
                        uint64_t end, struct scanned_fde *fde) {
  size_t low = 0; /* Becomes the number that start before `end`. */
  for (size_t high = sorted->count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (sorted->extents[middle].start < end)
      low = middle + 1;
    else
      high = middle;
  }
  *fde = (struct scanned_fde){0};
  if (low == 0)
    return true;
  const struct fde_extent *last = &sorted->extents[low - 1];
  if (sorted->is_sample) {
    if (low < sorted->count)
      scan->limit = sorted->first + last[1].offset;
    *fde = table_scan_find(scan, sorted->first + last->offset, start, end);
    return true;
  }
  if (last->start + last->length <= start)
    return sorted->is_disjoint;
  *fde = (struct scanned_fde){.record = sorted->first + last->offset,
                              .start = last->start,
                              .end = last->start + last->length};
  return true;
}
