#include "compat/libgcc/table_handles.h"

#include "unwind/core/base/system.h"
#include "unwind/core/registry/pool.h"

/* A chained hash table that has two pointers to a bucket or fewer, on average. Each change takes
   effect in one store, so a forked child finds it whole. */
enum { FEWEST_BITS = 7, RESIZE_BITS = 1 };

static struct handle *first_buckets[1 << FEWEST_BITS];
static struct pool pool;

/* 0 for first_buckets, or the address of mapped ones plus the number of times they have grown. */
static _Atomic uint64_t table;
/* Most pointers are beyond all earlier ones. That spares them a search, which misses the CPU's cache. */
static struct { uint64_t lowest, highest; } ever_added;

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

/* The link that leads to a pointer's handle, or else the null that ends its bucket. */
static struct handle **link_to(struct buckets buckets, const void *pointer) {
  struct handle **link = bucket_of(buckets, pointer);
  while (*link != NULL && (*link)->pointer != pointer)
    link = &(*link)->next[buckets.link];
  return link;
}

struct handle *handles_find(const void *pointer) {
  if (address_of(pointer) < ever_added.lowest || address_of(pointer) > ever_added.highest)
    return NULL;
  return *link_to(present_buckets(), pointer);
}

uint64_t handles_highest(void) {
  return ever_added.highest;
}

struct handle *handles_add(const struct registration *registration) {
  const void *const pointer = registration->pointer;
  if (count >= INT64_C(1) << (present_buckets().bits + 1))
    resize(present_buckets().bits + RESIZE_BITS);
  const struct buckets buckets = present_buckets();
  /* As the cell's kind, these two take no room. */
  const uint64_t kind = 2 * registration->told + registration_is_plain(registration);
  struct handle *handle = pool_take(&pool, sizeof *handle, kind), *older = handles_find(pointer);
  if (handle == NULL)
    return NULL;
  *handle = (struct handle){pointer, registration->object, .older = older};
  if (older != NULL) {
    handle->next[buckets.link] = older->next[buckets.link];
    __atomic_store_n(link_to(buckets, pointer), handle, __ATOMIC_RELEASE);
    return handle;
  }
  if (ever_added.highest == 0 || address_of(pointer) < ever_added.lowest)
    ever_added.lowest = address_of(pointer);
  if (address_of(pointer) > ever_added.highest)
    ever_added.highest = address_of(pointer);
  insert(buckets, handle);
  count++;
  return handle;
}

bool handle_is_plain(const struct handle *handle) {
  return pool_chunk_of(&pool, handle)->kind % 2 != 0;
}

struct handle handles_take(struct registration *registration) {
  const struct buckets buckets = present_buckets();
  struct handle **link = link_to(buckets, registration->pointer), *cell = *link;
  if (cell == NULL)
    return (struct handle){0};
  const struct handle handle = *cell;
  registration->object = handle.object;
  registration->told = pool_chunk_of(&pool, cell)->kind / 2;
  if (handle.older != NULL)
    handle.older->next[buckets.link] = handle.next[buckets.link];
  __atomic_store_n(link, handle.older != NULL ? handle.older : handle.next[buckets.link],
                   __ATOMIC_RELEASE);
  atomic_signal_fence(memory_order_release);
  pool_give(&pool, cell);
  count -= handle.older == NULL;
  if (count < INT64_C(1) << (buckets.bits - 2 * RESIZE_BITS) && buckets.bits > FEWEST_BITS)
    resize(buckets.bits - RESIZE_BITS);
  return handle;
}

struct handle *handles_after(const struct handle *last) {
  const struct buckets buckets = present_buckets();
  struct handle **bucket = last != NULL ? bucket_of(buckets, last->pointer) + 1 : buckets.at;
  struct handle *handle = last != NULL ? last->next[buckets.link] : NULL;
  while (handle == NULL && bucket != buckets.at + ((size_t)1 << buckets.bits))
    handle = *bucket++;
  return handle;
}
