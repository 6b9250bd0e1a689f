#include "unwind/core/registry/pool.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "unwind/core/base/system.h"
#include "unwind/core/registry/writer_lock.h"

enum {
  CHUNK_BYTES = 256 << 10, /* A mapped chunk is aligned to this, and its cells begin within it. */
  FIRST_CELL = 128,
  /* Giving pages back interrupts every running thread, so less than this is not worth it. */
  FEWEST_BYTES_TO_DISCARD = 32 << 10,
};
_Static_assert(sizeof(struct chunk) <= FIRST_CELL, "it comes before the cells");

static struct chunk *newest_mapped;
static size_t cells_in_use;

bool pools_have_mapped_pages(void) {
  return newest_mapped != NULL;
}

/* Counting this as a takeover makes any later writer start afresh. */
void pools_release_if_unused(void) {
  if (cells_in_use != 0 || lock_takeovers != 0)
    return;
  lock_takeovers++;
  for (struct chunk *chunk; (chunk = newest_mapped) != NULL; system_unmap(chunk, chunk->bytes))
    newest_mapped = chunk->older;
}

static struct chunk **list_for(struct pool *pool, size_t size, uint64_t kind) {
  return &pool->with_room[(size / 4 + kind + kind / 16) % COUNT_OF(pool->with_room)];
}

static void link_chunk(struct chunk **list, struct chunk *chunk) {
  chunk->next = *list;
  chunk->link = list;
  if (chunk->next != NULL)
    chunk->next->link = &chunk->next;
  *list = chunk;
}

static void unlink_chunk(struct chunk *chunk) {
  *chunk->link = chunk->next;
  if (chunk->next != NULL)
    chunk->next->link = chunk->link;
}

static bool is_full(const struct chunk *chunk) {
  return chunk->free_cells == NULL &&
         (chunk->fresh >= CHUNK_BYTES || chunk->cell_size > chunk->bytes - chunk->fresh);
}

static struct chunk *new_chunk(struct pool *pool, size_t needed) {
  size_t bytes = sizeof pool->first;
  uint8_t *pages = pool->first;
  if (pool->has_used_first || needed > bytes) {
    for (bytes = CHUNK_BYTES; bytes < needed;)
      bytes *= 2;
    if ((pages = system_map(bytes + CHUNK_BYTES)) == NULL)
      return NULL;
    /* The upper choice: mappings grow downwards, so it adjoins the last chunk and merges with it. */
    const size_t before = CHUNK_BYTES - address_of(pages) % CHUNK_BYTES;
    system_unmap(pages, before);
    if (before != CHUNK_BYTES)
      system_unmap(pages + before + bytes, CHUNK_BYTES - before);
    pages += before;
  }
  struct chunk *chunk = (void *)pages;
  *chunk = (struct chunk){.bytes = bytes, .older = newest_mapped, .takeovers = lock_takeovers};
  if (pages == pool->first)
    pool->has_used_first = true;
  else
    newest_mapped = chunk;
  return chunk;
}

static NOINLINE struct chunk *open_chunk(struct pool *pool, size_t size, uint64_t kind) {
  struct chunk *chunk = pool->empty;
  while (chunk != NULL && chunk->bytes < FIRST_CELL + size)
    chunk = chunk->next;
  if (chunk != NULL)
    unlink_chunk(chunk);
  else if (size > INT32_MAX || (chunk = new_chunk(pool, FIRST_CELL + size)) == NULL)
    return NULL;
  chunk->kind = kind;
  chunk->cell_size = (uint32_t)size;
  chunk->free_cells = NULL;
  chunk->fresh = FIRST_CELL;
  link_chunk(list_for(pool, size, kind), chunk);
  return chunk;
}

void *pool_take(struct pool *pool, size_t size, uint64_t kind) {
  /* Earlier chunks keep their cells, and are never used again. */
  if (UNLIKELY(pool->takeovers != lock_takeovers))
    __builtin_memset(pool, 0, offsetof(struct pool, takeovers));
  pool->takeovers = lock_takeovers;
  struct chunk *chunk = *list_for(pool, size, kind);
  while (chunk != NULL && (chunk->cell_size != size || chunk->kind != kind))
    chunk = chunk->next;
  if (chunk == NULL && (chunk = open_chunk(pool, size, kind)) == NULL)
    return NULL;
  void *cell = chunk->free_cells;
  if (cell != NULL) {
    chunk->free_cells = pointer_at(load_word(address_of(cell) + size - sizeof cell));
  } else {
    cell = (uint8_t *)chunk + chunk->fresh;
    chunk->fresh += chunk->cell_size;
  }
  chunk->in_use++;
  cells_in_use++;
  if (is_full(chunk))
    unlink_chunk(chunk);
  return cell;
}

struct chunk *pool_chunk_of(struct pool *pool, const void *cell) {
  const bool is_in_first = address_of(cell) - address_of(pool->first) < sizeof pool->first;
  return is_in_first ? (void *)pool->first : pointer_at(address_of(cell) & -(uint64_t)CHUNK_BYTES);
}

/* By mmap, since a sandbox that allows malloc need not allow madvise. The first page has the header. */
static void discard_pages(struct chunk *chunk) {
  const size_t page_size = getauxval(AT_PAGESZ);
  system_call(SYS_mmap, address_of(chunk) + page_size, chunk->bytes - page_size,
              PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, UINT64_MAX);
}

void pool_give(struct pool *pool, void *cell) {
  struct chunk *chunk = pool_chunk_of(pool, cell);
  if (cell == NULL || chunk->takeovers != lock_takeovers)
    return;
  cells_in_use--;
  if (is_full(chunk))
    link_chunk(list_for(pool, chunk->cell_size, chunk->kind), chunk);
  __builtin_memcpy((uint8_t *)cell + chunk->cell_size - sizeof cell, &chunk->free_cells,
                   sizeof cell);
  chunk->free_cells = cell;
  if (--chunk->in_use != 0)
    return;
  unlink_chunk(chunk);
  link_chunk(&pool->empty, chunk);
  if (chunk->fresh > FEWEST_BYTES_TO_DISCARD)
    discard_pages(chunk);
}
