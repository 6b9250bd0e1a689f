#include "unwind/core/registry/pool.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include "unwind/core/base/system.h"
#include "unwind/core/registry/writer_lock.h"

enum { CHUNK_BYTES = 256 << 10, FIRST_CELL = 64 };

/* At the start of a pool's storage, and of each mapped chunk, which is aligned to its size. */
struct chunk {
  struct chunk *next_with_room;
  void *free_cells; /* Linked through their last words. */
  uint32_t size;
  uint32_t fresh; /* The offset of the first cell never handed out. */
  uint32_t in_use;
  uint32_t era;
  bool is_listed;
};

/* By mmap, since a sandbox that allows malloc need not allow madvise. */
void pages_discard(void *pages, size_t size) {
  system_call(SYS_mmap, address_of(pages), size, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, UINT64_MAX);
}

static void **free_link(const struct pool *pool, void *cell) {
  return pointer_at(address_of(cell) + pool->cell_size - sizeof(void *));
}

static void list(struct pool *pool, struct chunk *chunk) {
  chunk->next_with_room = pool->with_room;
  chunk->is_listed = true;
  pool->with_room = chunk;
}

static struct chunk *map_chunk(void) {
  uint8_t *pages = system_map(2 * (size_t)CHUNK_BYTES);
  if (pages == NULL)
    return NULL;
  /* The upper choice: mappings grow downwards, so it adjoins the last chunk and merges with it. */
  const size_t before = CHUNK_BYTES - address_of(pages) % CHUNK_BYTES;
  system_unmap(pages, before);
  if (before != CHUNK_BYTES)
    system_unmap(pages + before + CHUNK_BYTES, CHUNK_BYTES - before);
  return (void *)(pages + before);
}

static NOINLINE bool add_chunk(struct pool *pool) {
  const bool is_first = !pool->has_used_storage;
  struct chunk *chunk = is_first ? (void *)pool->storage : map_chunk();
  if (chunk == NULL)
    return false;
  pool->has_used_storage = true;
  *chunk = (struct chunk){.size = is_first ? sizeof *pool->storage : CHUNK_BYTES,
                          .fresh = FIRST_CELL,
                          .era = registry_era};
  pool->with_room = NULL;
  list(pool, chunk);
  return true;
}

void *pool_take(struct pool *pool) {
  if ((pool->with_room == NULL || pool->with_room->era != registry_era) && !add_chunk(pool))
    return NULL;
  struct chunk *chunk = pool->with_room;
  void *cell = chunk->free_cells;
  if (cell != NULL) {
    chunk->free_cells = *free_link(pool, cell);
  } else {
    cell = (uint8_t *)chunk + chunk->fresh;
    chunk->fresh += pool->cell_size;
  }
  chunk->in_use++;
  if (chunk->free_cells == NULL && pool->cell_size > chunk->size - chunk->fresh) {
    pool->with_room = chunk->next_with_room;
    chunk->is_listed = false;
  }
  return cell;
}

void pool_give(struct pool *pool, void *cell) {
  const bool is_static = address_of(cell) - address_of(pool->storage) < sizeof *pool->storage;
  struct chunk *chunk =
      is_static ? pool->storage : pointer_at(address_of(cell) & ~(uint64_t)(CHUNK_BYTES - 1));
  if (chunk->era != registry_era)
    return;
  *free_link(pool, cell) = chunk->free_cells;
  chunk->free_cells = cell;
  if (!chunk->is_listed)
    list(pool, chunk);
  if (--chunk->in_use == 0) {
    if (chunk->fresh > FEWEST_BYTES_TO_DISCARD && !pool->keeps_pages)
      pages_discard((uint8_t *)chunk + PAGE_BYTES, CHUNK_BYTES - PAGE_BYTES);
    chunk->free_cells = NULL;
    chunk->fresh = FIRST_CELL;
  }
}
