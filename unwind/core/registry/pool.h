/* Memory for the registry's writers. It stays mapped until uncoil is unloaded, and a cell is never
   given another type, so that a reader may look at one that has been freed. A free cell keeps all but
   its last word, or reads as zeros once its page has gone back to the kernel. */
#pragma once

#include "unwind/core/base/compiler.h"

/* A pool's first cells are static, so a small user maps nothing. */
struct pool_storage {
  _Alignas(CACHE_LINE_BYTES) uint8_t bytes[16 << 10];
};

/* Cells of one size. */
struct pool {
  uint32_t cell_size; /* A multiple of 8. */
  uint32_t takeovers;
  bool outlasts_code; /* Its cells stay in use when nothing is registered. */
  bool has_used_storage;
  struct pool_storage *storage;
  struct chunk *with_room; /* A list. */
};

/* Null if out of memory. */
void *pool_take(struct pool *pool);

/* Accepts null. */
void pool_give(struct pool *pool, void *cell);

struct pool_mapping {
  uint8_t *pages;
  size_t size;
  struct pool_mapping *older;
};

/* Has pages unmapped along with the pools. `mapping` lies in them, or in a cell. */
void pools_adopt(struct pool_mapping *mapping);

bool pools_have_mapped_pages(void);

/* Unmaps everything, unless something is still registered. */
void pools_release_if_unused(void);

/* Gives pages back to the kernel but leaves them mapped: they read as zeros from then on. */
void pages_discard(void *pages, size_t size);
/* It interrupts every running thread of the process, so less than this is not worth giving back. */
enum { FEWEST_BYTES_TO_DISCARD = 32 << 10 };
