#include "compat/libgcc/handles.h"

#include "unwind/core/base/system.h"
#include "unwind/core/registry/pool.h"

/* A chained hash table that keeps between a quarter and four handles to a bucket. */
enum { FEWEST_BITS = 9, RESIZE_BITS = 2 };
static _Alignas(CACHE_LINE_BYTES) struct {
  struct pool pool;
  struct handle **buckets;
  size_t count;
  uint32_t bits;
} table = {.pool = {.cell_size = sizeof(struct handle)}};

/* Tables that lie together get buckets that lie together, which spares the CPU's cache. */
static struct handle **bucket_of(const void *pointer) {
  const uint64_t scattered = page_start(address_of(pointer)) * UINT64_C(0x9e3779b97f4a7c15);
  const uint64_t index = (scattered >> (64 - table.bits)) ^ address_of(pointer) % PAGE_BYTES / 16;
  return &table.buckets[index];
}

static void insert(struct handle *handle) {
  struct handle **bucket = bucket_of(handle->pointer);
  handle->next = *bucket;
  *bucket = handle;
}

/* Without the memory, the old buckets go on serving. */
static void resize(uint32_t bits) {
  struct handle **old_buckets = table.buckets;
  const size_t old_count = old_buckets == NULL ? 0 : (size_t)1 << table.bits;
  struct handle **buckets = system_map(sizeof(void *) << bits);
  if (buckets == NULL)
    return;
  system_populate(buckets, sizeof(void *) << bits);
  table.buckets = buckets;
  table.bits = bits;
  for (size_t i = 0; i < old_count; i++) {
    for (struct handle *handle = old_buckets[i], *next; handle != NULL; handle = next) {
      next = handle->next;
      insert(handle);
    }
  }
  if (old_buckets != NULL)
    system_unmap(old_buckets, sizeof(void *) * old_count);
}

struct handle *handles_add(const void *pointer) {
  if (table.buckets == NULL)
    resize(FEWEST_BITS);
  else if (table.count >> RESIZE_BITS >> table.bits != 0)
    resize(table.bits + RESIZE_BITS);
  struct handle *handle = table.buckets == NULL ? NULL : pool_take(&table.pool);
  if (handle != NULL) {
    *handle = (struct handle){.pointer = pointer};
    insert(handle);
    table.count++;
  }
  return handle;
}

bool handles_take(const void *pointer, struct handle *taken) {
  if (table.count == 0)
    return false;
  struct handle **place = bucket_of(pointer);
  while (*place != NULL && (*place)->pointer != pointer)
    place = &(*place)->next;
  struct handle *handle = *place;
  if (handle == NULL)
    return false;
  *taken = *handle;
  *place = handle->next;
  pool_give(&table.pool, handle);
  if (--table.count << RESIZE_BITS >> table.bits == 0 && table.bits > FEWEST_BITS)
    resize(table.bits - RESIZE_BITS);
  return true;
}
