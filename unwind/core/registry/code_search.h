/* Reading an index of registered code, in this process or another. `memory` is null for our own.
   Such memory may be reused while it is being read, so it is copied a word at a time. */
#pragma once

#include "unwind/core/registry/code_index.h"

typedef uint64_t __attribute__((may_alias)) shared_word;

/* `size` is a multiple of 8. What cannot be read comes out as zeros: no link, and a free range. */
ALWAYS_INLINE void shared_load(const struct memory *memory, uint64_t address, void *out,
                               size_t size) {
  if (memory != NULL && memory->read(memory->data, address, out, size))
    return;
  const shared_word *words = pointer_at(address);
#pragma GCC unroll 8
  for (size_t i = 0; i < size / sizeof *words; i++)
    ((shared_word *)out)[i] = memory != NULL ? 0 : __atomic_load_n(&words[i], __ATOMIC_ACQUIRE);
}

ALWAYS_INLINE uint64_t shared_load_word(const struct memory *memory, uint64_t address) {
  shared_word word;
  shared_load(memory, address, &word, sizeof word);
  return word;
}

/* Another process's index may be damaged, or never stand still. */
enum { MAX_FOREIGN_FORKS = 1 << 16, MAX_FOREIGN_ATTEMPTS = 4 };

struct code_search {
  uint64_t start, end;
  uint32_t kinds;
  struct found_code *best; /* Its rank is 0 until there is one. */
  uint64_t version_at, version;
  uint32_t forks;
};

ALWAYS_INLINE bool search_is_current(const struct memory *memory,
                                     const struct code_search *search) {
  return shared_load_word(memory, search->version_at) == search->version;
}

/* Makes `found`, a group, the FDE in it that the search wants, or returns false. */
static inline bool search_group(const struct memory *memory, const struct code_search *search,
                                struct found_code *found) {
  const struct code group = found->code;
  const uint64_t extents = address_of(group.owner) + offsetof(struct fde_group, extents);
  shared_load(memory, address_of(group.owner), &found->bases, sizeof found->bases);
  for (size_t i = 0; i < MAX_GROUP_FDES; i++) {
    struct fde_extent fde;
    shared_load(memory, extents + i * sizeof fde, &fde, sizeof fde);
    if (fde.end == 0 || group.start + fde.start >= search->end)
      return i == 0;
    if (group.start + fde.end > search->start) {
      found->code = (struct code){group.start + fde.start,
                                  group.start + fde.end,
                                  pointer_at(address_of(group.data) + fde.record),
                                  NULL,
                                  group.readable_before + fde.record,
                                  group.readable_after - fde.record};
      return true;
    }
  }
  return false;
}

ALWAYS_INLINE void search_range(const struct memory *memory, struct code_search *search,
                                uint64_t range) {
  struct found_code found = {.range = pointer_at(range), .rank = shared_load_word(memory, range)};
  shared_load(memory, range + offsetof(struct code_range, code), &found.code, sizeof found.code);
  if (found.rank <= search->best->rank || found.code.start >= search->end ||
      found.code.end <= search->start ||
      (search->kinds & CODE_KIND_BIT(code_kind_of(found.rank))) == 0)
    return;
  /* The owner of a range that was reused meanwhile may be no group. */
  if (!code_is_group(found.rank, &found.code) ||
      (search_is_current(memory, search) && search_group(memory, search, &found)))
    *search->best = found;
}

/* One of the bounds of whatever a link leads to. */
#define BOUND_AT(memory, link, field)                                                              \
  shared_load_word(memory,                                                                         \
                   ((link) & ~(uint64_t)LINK_IS_RANGE) + offsetof(struct code_bounds, field))

/* It calls itself only where ranges overlap. Bits must fall, so it ends even in a damaged index. */
static inline void search_beneath(const struct memory *memory, // NOLINT(misc-no-recursion)
                                  struct code_search *search, uint64_t link, uint32_t bit_above) {
  const uint64_t start = search->start, end = search->end;
  while ((link & LINK_IS_RANGE) == 0) {
    const uint64_t rank = BOUND_AT(memory, link, rank);
    const uint64_t children = link + offsetof(struct code_node, child);
    const uint64_t low = shared_load_word(memory, children);
    const uint64_t high = shared_load_word(memory, children + sizeof low);
    if (rank <= search->best->rank || node_bit(rank) >= bit_above || low == 0 || high == 0)
      return;
    bit_above = node_bit(rank);
    if (BOUND_AT(memory, low, end) <= start) {
      link = high;
    } else if (BOUND_AT(memory, high, start) >= end || BOUND_AT(memory, high, end) <= start) {
      link = low;
    } else {
      if (memory != NULL ? ++search->forks > MAX_FOREIGN_FORKS : !search_is_current(NULL, search))
        return;
      const bool high_is_newer = BOUND_AT(memory, high, rank) > BOUND_AT(memory, low, rank);
      search_beneath(memory, search, high_is_newer ? high : low, bit_above);
      link = high_is_newer ? low : high;
    }
  }
  search_range(memory, search, link - LINK_IS_RANGE);
}

ALWAYS_INLINE void search_begin(const struct memory *memory, uint64_t index,
                                struct code_search *search) {
  search->best->rank = 0;
  search->version_at = index + offsetof(struct code_index, version);
  search->version = shared_load_word(memory, search->version_at);
}

/* Finds the range that has the greatest rank, in the index at an address. */
ALWAYS_INLINE bool code_index_search(const struct memory *memory, uint64_t index,
                                     struct code_search *search) {
  for (size_t attempt = 0; memory == NULL || attempt < MAX_FOREIGN_ATTEMPTS; attempt++) {
    search_begin(memory, index, search);
    const uint64_t root = shared_load_word(memory, index + offsetof(struct code_index, root));
    if (root != 0 && BOUND_AT(memory, root, start) < search->end &&
        BOUND_AT(memory, root, end) > search->start)
      search_beneath(memory, search, root, KEY_BITS);
    if (search_is_current(memory, search))
      return search->best->rank != 0;
  }
  return false;
}
