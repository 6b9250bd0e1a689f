#include "unwind/core/registry/pool.h"

#include "unwind/core/base/system.h"

enum {
  CHUNK_BYTES = 256 << 10,
  FIRST_CELL = 64,
  /* Past its first few pages a chunk is likely to fill, and one call beats many page faults. */
  POPULATE_BYTES = 32 << 10,
};

/* At the start of each chunk, which is aligned to its size. */
struct chunk {
  struct chunk *next_with_room;
  void *free_cells; /* Linked through their last words. */
  uint32_t fresh;   /* The offset of the first cell never handed out. */
  uint32_t in_use;
  bool is_listed;
};

static void **free_link(const struct pool *pool, void *cell) {
  return pointer_at(address_of(cell) + pool->cell_size - sizeof(void *));
}

static void list(struct pool *pool, struct chunk *chunk) {
  chunk->next_with_room = pool->with_room;
  chunk->is_listed = true;
  pool->with_room = chunk;
}

static NOINLINE bool add_chunk(struct pool *pool) {
  uint8_t *pages = system_map(2 * (size_t)CHUNK_BYTES);
  if (pages == NULL)
    return false;
  /* The upper choice: mappings grow downwards, so it adjoins the last chunk and merges with it. */
  const size_t before = CHUNK_BYTES - address_of(pages) % CHUNK_BYTES;
  system_unmap(pages, before);
  if (before != CHUNK_BYTES)
    system_unmap(pages + before + CHUNK_BYTES, CHUNK_BYTES - before);
  struct chunk *chunk = (void *)(pages + before);
  chunk->fresh = FIRST_CELL;
  list(pool, chunk);
  return true;
}

void *pool_take(struct pool *pool) {
  if (pool->with_room == NULL && !add_chunk(pool))
    return NULL;
  struct chunk *chunk = pool->with_room;
  void *cell = chunk->free_cells;
  if (cell != NULL) {
    chunk->free_cells = *free_link(pool, cell);
  } else {
    cell = (uint8_t *)chunk + chunk->fresh;
    if (chunk->fresh % POPULATE_BYTES == 0)
      system_populate(cell, POPULATE_BYTES);
    chunk->fresh += (uint32_t)pool->cell_size;
  }
  chunk->in_use++;
  if (chunk->free_cells == NULL && chunk->fresh == CHUNK_BYTES) {
    pool->with_room = chunk->next_with_room;
    chunk->is_listed = false;
  }
  return cell;
}

void pool_give(struct pool *pool, void *cell) {
  struct chunk *chunk = pointer_at(address_of(cell) & ~(uint64_t)(CHUNK_BYTES - 1));
  *free_link(pool, cell) = chunk->free_cells;
  chunk->free_cells = cell;
  if (!chunk->is_listed)
    list(pool, chunk);
  if (--chunk->in_use == 0) {
    if (chunk->fresh > WORTH_DISCARDING_BYTES)
      system_discard((uint8_t *)chunk + PAGE_BYTES, CHUNK_BYTES - PAGE_BYTES);
    chunk->free_cells = NULL;
    chunk->fresh = FIRST_CELL;
  }
}
