/* Reading an index of registered code, in this process or another. `memory` is null for our own.

   An entry's stamp is a sequence lock. A writer fills in the entry and its record while the stamp is
   0, stores a new stamp with release order, and stores 0 and fences before it reuses either. A reader
   loads the stamp, copies what it wants with atomic loads, and keeps the copy only if
   code_is_unchanged. Neither ever copies such memory as a structure. */
#pragma once

#include "unwind/core/registry/code_index.h"

typedef uint64_t __attribute__((may_alias)) shared_word;

/* `size` is a multiple of 8. What cannot be read comes out as zeros: no link, and a free entry. */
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

ALWAYS_INLINE void shared_store(void *to, const void *from, size_t size) {
#pragma GCC unroll 8
  for (size_t i = 0; i < size / sizeof(shared_word); i++)
    __atomic_store_n((shared_word *)to + i, ((const shared_word *)from)[i], __ATOMIC_RELAXED);
}

ALWAYS_INLINE bool code_is_unchanged(const struct memory *memory, const struct found_code *found) {
  atomic_thread_fence(memory_order_acquire);
  return shared_load_word(memory, address_of(found->range)) == found->stamp;
}

/* Another process's index may be damaged, or never stand still. */
enum { MAX_FOREIGN_VISITS = 1 << 16, MAX_FOREIGN_ATTEMPTS = 4 };

/* Gives `visit` the address of every entry that may overlap the range. Without the lock it may also
   meet removed or reused entries, and returns false if it may have missed one. */
ALWAYS_INLINE bool code_index_visit(const struct memory *memory, uint64_t index, uint64_t start,
                                    uint64_t end, void (*visit)(uint64_t entry, void *data),
                                    void *data) {
  const uint64_t generation_at = index + offsetof(struct code_index, generation);
  const uint64_t generation = shared_load_word(memory, generation_at);
  uint64_t postponed[KEY_BITS]; /* At most one for each bit. */
  size_t count = 0;
  uint64_t link = shared_load_word(memory, index + offsetof(struct code_index, root));
  /* In our own index only reuse can make a circle, so the generation also bounds the loop. */
  for (size_t visits = 0; memory != NULL ? visits < MAX_FOREIGN_VISITS
                                         : shared_load_word(NULL, generation_at) == generation;
       visits++) {
    if (link != 0 && (link & CODE_LINK_IS_ENTRY) == 0) {
      struct {
        uint64_t split, low_reach, child[2];
      } node;
      shared_load(memory, link, &node, sizeof node);
      if (start >= node.low_reach) {
        link = node.child[1];
      } else if (end <= node.split / 2) {
        link = node.child[0];
      } else {
        if (count < COUNT_OF(postponed))
          postponed[count++] = node.child[0];
        link = node.child[1];
      }
      continue;
    }
    if (link != 0)
      visit(link - CODE_LINK_IS_ENTRY, data);
    if (count == 0)
      break;
    link = postponed[--count];
  }
  return shared_load_word(memory, generation_at) == generation;
}

struct code_search {
  const struct memory *memory;
  uint64_t address;
  /* Turns a run of FDEs into the one that covers the address, or returns false. */
  bool (*narrow)(const struct code_search *search, struct found_code *found);
  struct found_code *best;
  uint64_t rank; /* Of the best; 0 until there is one. */
};

ALWAYS_INLINE bool code_is_run(enum code_kind kind, const struct code *code) {
  return kind == CODE_TABLE && code->owner != NULL;
}

/* A provider outranks a table, and the newest its equals. */
ALWAYS_INLINE void code_search_consider(const struct memory *memory, uint64_t entry,
                                        struct code_search *search) {
  for (size_t attempt = 0; memory == NULL || attempt < MAX_FOREIGN_ATTEMPTS; attempt++) {
    struct found_code found = {pointer_at(entry), shared_load_word(memory, entry), {0}};
    shared_load(memory, entry + offsetof(struct code_range, code), &found.code, sizeof found.code);
    const uint64_t age = shared_load_word(memory, entry + offsetof(struct code_range, age));
    if (!code_is_unchanged(memory, &found))
      continue;
    const enum code_kind kind = code_kind_of(found.stamp);
    const uint64_t rank = age | (uint64_t)(kind == CODE_PROVIDER) << 63;
    if (found.stamp == 0 || rank <= search->rank || search->address < found.code.start ||
        search->address >= found.code.end)
      return;
    if (!code_is_run(kind, &found.code) || search->narrow(search, &found)) {
      search->rank = rank;
      *search->best = found;
      return;
    }
    if (code_is_unchanged(memory, &found))
      return;
  }
}
