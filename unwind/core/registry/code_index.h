/* The registry's entries in order of address: a binary trie with one-way branches left out. Depth
   is about log n and at most the bits of an address. It never rebalances, and each change takes
   effect in one store, so it is whole at every instant: for a signal handler that interrupts a
   writer, a forked child, a debugger and a core file. */
#pragma once

#include "unwind/core/registry/registry.h"

/* 0, a struct code_node, or a struct code_entry plus CODE_LINK_IS_ENTRY. */
typedef _Atomic uint64_t code_link;
enum { CODE_LINK_IS_ENTRY = 1 };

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

/* Calls `visit` on every entry that overlaps the range. Without the lock it may also meet removed
   or reused entries, and returns false if it may have missed one. */
bool code_index_visit(uint64_t start, uint64_t end, void (*visit)(struct code_entry *, void *),
                      void *data);

/* For writers. A new entry is null if out of memory; once it is filled in, inserting cannot fail. */
struct code_entry *code_index_new_entry(void);
void code_index_insert(struct code_entry *entry);
void code_index_remove(struct code_entry *entry);
