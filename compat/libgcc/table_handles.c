#include "compat/libgcc/table_handles.h"

#include "unwind/core/base/system.h"
#include "unwind/core/registry/pool.h"

/* A chained hash table that keeps at most two handles to a bucket. Each change takes
   effect in one store, so a forked child finds it whole. */
enum { FEWEST_BITS = 7, RESIZE_BITS = 2 };

static struct handle *first_buckets[1 << FEWEST_BITS];
static struct pool_storage first_handles;
static struct pool pool = {.cell_size = sizeof(struct handle), .storage = &first_handles};

/* 0 for first_buckets, or the address of mapped ones plus the number of times they have grown. */
static _Atomic uint64_t table;
/* Most pointers are beyond all earlier ones, and most programs repeat none. These two spare them the
   search for another handle, which misses the CPU's cache. */
static struct { uint64_t lowest, highest; } ever_added;
static bool has_had_repeats;

static int64_t count; /* It only decides the size, so fork may leave it one out. */

struct buckets {
  struct handle **at;
  uint32_t bits, link;
};

static struct buckets buckets_of(uint64_t word) {
  const uint32_t growths = word % PAGE_BYTES;
  return (struct buckets){growths == 0 ? first_buckets : pointer_at(page_start(word)),
                          FEWEST_BITS + growths * RESIZE_BITS, growths % 2};
}

static struct buckets present_buckets(void) {
  return buckets_of(LOAD_RELAXED(table));
}

/* Tables that lie together get buckets that lie together, which spares the CPU's cache. */
static struct handle **bucket_of(struct buckets buckets, const void *pointer) {
  const uint64_t scattered = page_start(address_of(pointer)) * UINT64_C(0x9e3779b97f4a7c15);
  const uint64_t index = (scattered >> (64 - buckets.bits)) ^ address_of(pointer) % PAGE_BYTES / 32;
  return &buckets.at[index];
}

static void insert(struct buckets buckets, struct handle *handle) {
  struct handle **bucket = bucket_of(buckets, handle->pointer);
  handle->next[buckets.link] = *bucket;
  __atomic_store_n(bucket, handle, __ATOMIC_RELEASE);
}

/* Without the memory, the old buckets go on serving. */
static NOINLINE void resize(uint32_t bits) {
  const struct buckets old = present_buckets();
  uint64_t word = 0;
  if (bits == FEWEST_BITS) {
    __builtin_memset(first_buckets, 0, sizeof first_buckets);
  } else {
    word = address_of(system_map(sizeof(void *) << bits));
    if (word == 0)
      return;
    word += (bits - FEWEST_BITS) / RESIZE_BITS;
  }
  for (size_t i = 0; i < (size_t)1 << old.bits; i++)
    for (struct handle *handle = old.at[i]; handle != NULL; handle = handle->next[old.link])
      insert(buckets_of(word), handle);
  atomic_store_explicit(&table, word, memory_order_release);
  if (old.at != first_buckets)
    system_unmap(old.at, sizeof(void *) << old.bits);
}

static struct handle *first_match(struct handle *handle, const void *pointer) {
  const uint32_t link = present_buckets().link;
  while (handle != NULL && handle->pointer != pointer)
    handle = handle->next[link];
  return handle;
}

struct handle *handles_find(const void *pointer) {
  if (address_of(pointer) < ever_added.lowest || address_of(pointer) > ever_added.highest)
    return NULL;
  return first_match(*bucket_of(present_buckets(), pointer), pointer);
}

struct handle *handles_next(const struct handle *handle) {
  return has_had_repeats ? first_match(handle->next[present_buckets().link], handle->pointer)
                         : NULL;
}

struct handle *handles_add(const void *pointer, void *object) {
  if (count >= INT64_C(1) << (present_buckets().bits + 1))
    resize(present_buckets().bits + RESIZE_BITS);
  struct handle *handle = pool_take(&pool);
  if (handle == NULL)
    return NULL;
  has_had_repeats = has_had_repeats || handles_find(pointer) != NULL;
  if (ever_added.highest == 0 || address_of(pointer) < ever_added.lowest)
    ever_added.lowest = address_of(pointer);
  if (address_of(pointer) > ever_added.highest)
    ever_added.highest = address_of(pointer);
  *handle = (struct handle){.pointer = pointer, .object = object};
  insert(present_buckets(), handle);
  count++;
  return handle;
}

void handles_remove(struct handle *handle) {
  const struct buckets buckets = present_buckets();
  struct handle **place = bucket_of(buckets, handle->pointer);
  while (*place != handle)
    place = &(*place)->next[buckets.link];
  *place = handle->next[buckets.link];
  atomic_signal_fence(memory_order_release);
  pool_give(&pool, handle);
  if (--count < INT64_C(1) << (buckets.bits - 2 * RESIZE_BITS) && buckets.bits > FEWEST_BITS)
    resize(buckets.bits - RESIZE_BITS);
}
