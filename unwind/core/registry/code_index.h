/* The registry's ranges in order of address: a binary trie with one-way branches left out. A range's
   key is its start and then its rank, so the depth is about log n however the ranges overlap. The
   trie never rebalances, and each change takes effect in one store. So it is whole at every instant:
   for a signal handler that interrupts a writer, a forked child, a debugger and a core file.
   abi-tests/models/ checks the memory orders. */
#pragma once

#include "unwind/core/registry/registry.h"

/* 0, a struct code_node, or a struct code_range plus LINK_IS_RANGE. */
typedef _Atomic uint64_t code_link;
enum { LINK_IS_RANGE = 1, KEY_BITS = 128 };

/* How both a node and a range begin. Beneath a node, no range has a greater rank, starts earlier or
   ends later. */
struct code_bounds {
  uint64_t rank, start, end;
};

/* Below RANK_UNIT, its rank has the bit of the key that chooses a child. Those bits fall from the root
   downwards. */
struct code_node {
  struct code_bounds bounds;
  code_link child[2];
};

ALWAYS_INLINE uint32_t node_bit(uint64_t rank) {
  return rank % KEY_BITS;
}

struct code_index {
  code_link root;
  /* The last range added, if it overlapped none and none has gone since; or 0. A JIT mostly runs
     what it has just compiled. */
  _Atomic uint64_t latest;
  /* Rises when ranges come to overlap, and before memory is reused. A search that sees it change
     starts again. */
  _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t version;
  /* Rises by RANK_UNIT when ranges have come to overlap, which ends all that is cached of them. */
  _Atomic uint64_t overlaps;
};

extern HIDDEN struct code_index code_index;

/* Other processes and unwind/jit/uncoil-gdb.py rely on these. */
_Static_assert(offsetof(struct code_index, root) == 0 && LINK_IS_RANGE == 1, "links");
_Static_assert(offsetof(struct code_node, bounds) == 0 && offsetof(struct code_node, child) == 24,
               "the script's NODE");
_Static_assert(offsetof(struct code_range, rank) == 0 &&
                   offsetof(struct code_range, code.start) == 8 &&
                   offsetof(struct code_range, code.end) == 16 &&
                   offsetof(struct code_range, code.data) == 24 &&
                   offsetof(struct code_range, code.owner) == 32 &&
                   offsetof(struct code_range, code.readable_after) == 44,
               "the script's RANGE");
_Static_assert(CODE_KIND_MASK == 3 && CODE_BUILT == 1 && CODE_PROVIDER == 2, "the script's kinds");

ALWAYS_INLINE bool code_is_group(uint64_t rank, const struct code *code) {
  return code_kind_of(rank) == CODE_TABLE && code->owner != NULL;
}

/* registry_add and registry_remove, but for what concerns modules. */
struct code_range *code_index_add(enum code_kind kind, const struct code *code);
void code_index_remove(struct code_range *range);
