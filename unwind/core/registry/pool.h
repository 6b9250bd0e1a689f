/* Cells of one size, for the registry's writers. A cell's address stays mapped and is never given
   another type, so that a reader may look at one that has been freed. A free cell keeps all but its
   last word, or reads as zeros once its page has gone back to the kernel. */
#pragma once

#include "unwind/core/base/compiler.h"

/* A pool's first cells are static. A small user maps nothing, and so leaves nothing at dlclose. */
struct pool_storage {
  _Alignas(CACHE_LINE_BYTES) uint8_t bytes[16 << 10];
};

struct pool {
  uint32_t cell_size; /* A multiple of 8. */
  bool keeps_pages;   /* Readers write to these cells, so they must never turn to zeros. */
  bool has_used_storage;
  struct pool_storage *storage;
  struct chunk *with_room; /* A list. */
};

/* Null if out of memory. */
void *pool_take(struct pool *pool);
void pool_give(struct pool *pool, void *cell);

/* Gives pages back to the kernel but leaves them mapped: they read as zeros from then on. */
void pages_discard(void *pages, size_t size);
/* It interrupts every running thread of the process, so less than this is not worth giving back. */
enum { FEWEST_BYTES_TO_DISCARD = 32 << 10 };
