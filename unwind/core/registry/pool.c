#include "unwind/core/registry/pool.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "unwind/core/base/system.h"
#include "unwind/core/registry/writer_lock.h"

enum { CHUNK_BYTES = 256 << 10, FIRST_CELL = 64 };

/* At the start of a pool's storage, and of each mapped chunk, which is aligned to its size. */
struct chunk {
  struct pool_mapping mapping;
  struct chunk *next_with_room;
  void *free_cells; /* Linked through their last words. */
  uint32_t fresh;   /* The offset of the first cell never handed out. */
  uint32_t in_use;
  uint32_t takeovers;
  bool is_listed;
};
_Static_assert(sizeof(struct chunk) <= FIRST_CELL, "it comes before the cells");

static struct pool_mapping *newest_mapping;
static size_t cells_for_code;

void pools_adopt(struct pool_mapping *mapping) {
  mapping->older = newest_mapping;
  __atomic_store_n(&newest_mapping, mapping, __ATOMIC_RELEASE);
}

bool pools_have_mapped_pages(void) {
  return newest_mapping != NULL;
}

/* Counting this as a takeover makes any later writer start afresh. */
void pools_release_if_unused(void) {
  if (cells_for_code != 0 || lock_takeovers != 0)
    return;
  lock_takeovers++;
  while (newest_mapping != NULL) {
    const struct pool_mapping mapping = *newest_mapping;
    newest_mapping = mapping.older;
    system_unmap(mapping.pages, mapping.size);
  }
}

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
  *chunk = (struct chunk){
      .mapping = {.pages = (void *)chunk, .size = is_first ? sizeof *pool->storage : CHUNK_BYTES},
      .fresh = FIRST_CELL,
      .takeovers = lock_takeovers};
  if (!is_first)
    pools_adopt(&chunk->mapping);
  pool->with_room = NULL;
  pool->takeovers = lock_takeovers;
  list(pool, chunk);
  return true;
}

void *pool_take(struct pool *pool) {
  if ((pool->with_room == NULL || pool->takeovers != lock_takeovers) && !add_chunk(pool))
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
  cells_for_code += !pool->outlasts_code;
  if (chunk->free_cells == NULL && pool->cell_size > chunk->mapping.size - chunk->fresh) {
    pool->with_room = chunk->next_with_room;
    chunk->is_listed = false;
  }
  return cell;
}

void pool_give(struct pool *pool, void *cell) {
  if (cell == NULL)
    return;
  cells_for_code -= !pool->outlasts_code;
  const bool is_static = address_of(cell) - address_of(pool->storage) < sizeof *pool->storage;
  struct chunk *chunk =
      is_static ? pool->storage : pointer_at(address_of(cell) & ~(uint64_t)(CHUNK_BYTES - 1));
  if (chunk->takeovers != lock_takeovers)
    return;
  *free_link(pool, cell) = chunk->free_cells;
  chunk->free_cells = cell;
  if (!chunk->is_listed)
    list(pool, chunk);
  if (--chunk->in_use == 0) {
    if (chunk->fresh > FEWEST_BYTES_TO_DISCARD) {
      const size_t page_size = getauxval(AT_PAGESZ); /* The first page has the header. */
      pages_discard((uint8_t *)chunk + page_size, CHUNK_BYTES - page_size);
    }
    chunk->free_cells = NULL;
    chunk->fresh = FIRST_CELL;
  }
}
