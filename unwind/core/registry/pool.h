/* Memory for the registry's writers, which may not call malloc. It stays mapped until uncoil is
   unloaded, and never passes to another pool, so a reader may look at a cell that has been freed. That
   keeps all but its last word, or reads as zeros once its page has gone back to the kernel. */
#pragma once

#include "unwind/core/base/compiler.h"

/* All zeros at first. */
struct pool {
  struct chunk *with_room[16]; /* Lists, by a hash of the cells' size and kind. */
  struct chunk *empty;
  uint32_t takeovers;
  bool has_used_first;
  _Alignas(CACHE_LINE_BYTES) uint8_t first[16 << 10]; /* So that a small user maps nothing. */
};

/* The start of some memory that is cut into cells of one size and kind. */
struct chunk {
  uint8_t shared[40]; /* For whoever takes a cell while no other is in use. */
  uint64_t kind, bytes;
  struct chunk *next, **link; /* In one of the pool's lists, unless it is full. */
  struct chunk *older;        /* In the list of all that are mapped. */
  void *free_cells;           /* Linked through their last words. */
  uint32_t cell_size, in_use;
  uint32_t fresh; /* The offset of the first cell that has not been handed out. */
  uint32_t takeovers;
};

/* A cell is aligned as well as its size is, up to 64 bytes. Null if out of memory. */
void *pool_take(struct pool *pool, size_t size, uint64_t kind);

/* Accepts null. */
void pool_give(struct pool *pool, void *cell);

struct chunk *pool_chunk_of(struct pool *pool, const void *cell);

bool pools_have_mapped_pages(void);

/* Unmaps everything, unless a cell is still in use. */
void pools_release_if_unused(void);
