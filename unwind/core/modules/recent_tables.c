#include "unwind/core/modules/recent_tables.h"

#include <stdatomic.h>

enum { BEING_WRITTEN = 1 };

/* `stamp` is 0, BEING_WRITTEN or that of the tables. A writer who finds it busy gives up. `writes`
   lets a reader notice a change even if the same stamp has come back. */
static _Alignas(CACHE_LINE_BYTES) struct recent {
  _Atomic uint64_t stamp, writes;
  struct module_tables tables;
} recent[8];

bool recent_tables_find(uint64_t stamp, struct module_tables *tables) {
  const struct recent *entry = &recent[stamp % COUNT_OF(recent)];
  const uint64_t writes = atomic_load_explicit(&entry->writes, memory_order_acquire);
  if (atomic_load_explicit(&entry->stamp, memory_order_acquire) != stamp)
    return false;
  *tables = entry->tables;
  atomic_thread_fence(memory_order_acquire);
  return atomic_load_explicit(&entry->writes, memory_order_relaxed) == writes;
}

void recent_tables_add(uint64_t stamp, const struct module_tables *tables) {
  struct recent *entry = &recent[stamp % COUNT_OF(recent)];
  /* Headers that are not in the file's first page may be the loader's copy, which dlclose frees. */
  if (page_start(address_of(tables->module.headers)) != tables->module.base ||
      atomic_load_explicit(&entry->stamp, memory_order_relaxed) == stamp ||
      atomic_exchange(&entry->stamp, BEING_WRITTEN) == BEING_WRITTEN)
    return;
  atomic_fetch_add(&entry->writes, 1);
  entry->tables = *tables;
  entry->tables.module.path = NULL; /* The loader's string does not outlast a reload. */
  atomic_store_explicit(&entry->stamp, stamp, memory_order_release);
}
