/* The registry's entries in order of address: a binary trie with one-way branches left out. Depth
   is about log n and at most the bits of an address. It never rebalances, and each change takes
   effect in one store, so it is whole at every instant: for a signal handler that interrupts a
   writer, a forked child, a debugger and a core file. */
#pragma once

#include "unwind/core/registry/registry.h"

/* 0, a struct code_node, or a struct code_range plus CODE_LINK_IS_ENTRY. */
typedef _Atomic uint64_t code_link;
enum { CODE_LINK_IS_ENTRY = 1, KEY_BITS = 64 };

/* An entry's key is twice its start. Keys below `split` are under child 0, and the rest under
   child 1. An odd split joins entries of one start, with the newest as child 1. */
struct code_node {
  _Atomic uint64_t split;
  /* No entry under child 0 ends later. At least half of `split`, and never lowered. */
  _Atomic uint64_t low_reach;
  code_link child[2];
};

struct code_index {
  code_link root;
  /* Counts the times that unlinked nodes and entries were released for reuse. A reader may have
     been led astray if it changed, and starts again. */
  _Atomic uint64_t generation;
};

extern HIDDEN struct code_index code_index;

/* Other processes and unwind/jit/uncoil-gdb.py rely on these. */
_Static_assert(offsetof(struct code_index, root) == 0 && CODE_LINK_IS_ENTRY == 1, "links");
_Static_assert(offsetof(struct code_node, split) == 0 &&
                   offsetof(struct code_node, low_reach) == 8 &&
                   offsetof(struct code_node, child) == 16 && sizeof(struct code_node) == 32,
               "the script's NODE");
_Static_assert(offsetof(struct code_range, stamp) == 0 &&
                   offsetof(struct code_range, code.start) == 8 &&
                   offsetof(struct code_range, code.end) == 16 &&
                   offsetof(struct code_range, code.data) == 24 &&
                   offsetof(struct code_range, code.owner) == 32 &&
                   offsetof(struct code_range, code.readable_before) == 40 &&
                   offsetof(struct code_range, code.readable_after) == 44 &&
                   offsetof(struct code_range, age) == 48 && sizeof(struct code_range) == 64,
               "the script's ENTRY");
_Static_assert(CODE_KIND_MASK == 3 && CODE_BUILT == 1 && CODE_PROVIDER == 2, "the script's kinds");

/* For writers. A new entry is null if out of memory; once it is filled in, inserting cannot fail. */
struct code_range *code_index_new_entry(void);
void code_index_insert(struct code_range *entry);
void code_index_remove(struct code_range *entry);
