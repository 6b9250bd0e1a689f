#include "unwind/jit/store.h"

#include "unwind/core/registry/pool.h"

static struct pool pool;

/* Small cells differ by four bytes, and larger ones by an eighth. */
static size_t cell_size_for(size_t size) {
  const size_t unit = size <= 256 ? 4 : (size_t)1 << (60 - __builtin_clzl(size - 1));
  return (size + unit - 1) & -unit;
}

uint8_t *store_allocate(size_t size, const struct cie_plan *cie, struct code *code) {
  uint8_t *record = pool_take(&pool, cell_size_for(size), 2 * cie->personality + cie->is_near);
  if (record == NULL)
    return NULL;
  struct chunk *chunk = pool_chunk_of(&pool, record);
  struct writer shared = writer_in(chunk->shared, sizeof chunk->shared);
  if (chunk->in_use == 1)
    put_cie(&shared, cie);
  code->data = record;
  code->readable_before = (uint32_t)(record - chunk->shared);
  code->readable_after = (uint32_t)size;
  return record;
}

uncoil_status store_add(enum code_kind kind, const struct code *code) {
  if (registry_add(kind, code) != NULL)
    return UNCOIL_OK;
  store_give(pointer_at(address_of(code->data)));
  return UNCOIL_NO_MEMORY;
}

struct code_range *store_find(enum code_kind kind, const void *start) {
  struct code_range *range =
      registry_newest(CODE_KIND_BIT(kind), address_of(start), address_of(start) + 1);
  return range != NULL && range->code.start == address_of(start) ? range : NULL;
}

void store_remove(struct code_range *range) {
  void *record = pointer_at(address_of(range->code.data));
  registry_remove(range);
  store_give(record);
}

void *store_take(size_t size) {
  return pool_take(&pool, cell_size_for(size + -size % WORD_BYTES), UINT64_MAX);
}

void store_give(void *block) {
  pool_give(&pool, block);
}

const struct heap store_heap = {store_take, store_give};
