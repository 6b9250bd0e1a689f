/* The local address space, and its cache: uncoil's own, which all threads share. */
#include <dlfcn.h>

#include "compat/libunwind/unw_cursor.h"

struct unw_addr_space local_space;

PUBLIC struct unw_addr_space *_ULx86_64_local_addr_space = &local_space;

/* nongnu's remote library defines the same name for its own address spaces, and may come after us. */
static void flush_foreign_space(struct unw_addr_space *space, uint64_t low, uint64_t high) {
  __typeof__(_Ux86_64_flush_cache) *const next = dlsym(RTLD_NEXT, "_Ux86_64_flush_cache");
  if (next != NULL)
    next(space, low, high);
}

PUBLIC void _Ux86_64_flush_cache(struct unw_addr_space *space, uint64_t low, uint64_t high) {
  if (space != &local_space)
    flush_foreign_space(space, low, high);
  else if (low < high || high == 0) /* From 0 to 0 is everything. */
    uncoil_private_trace_1.forget(low, high - 1);
}

/* The shared cache meets UNW_CACHE_PER_THREAD too, whose point is that a hit takes no lock. */
PUBLIC int _ULx86_64_set_caching_policy(struct unw_addr_space *space, int policy) {
  if (space != &local_space)
    return -UNW_EINVAL;
  STORE_RELAXED(local_space.is_uncached, policy == UNW_CACHE_NONE);
  uncoil_private_trace_1.forget(0, UINT64_MAX);
  return 0;
}

/* The size is a minimum, which the API caps without saying so. Ours always has its greatest size. */
PUBLIC int _ULx86_64_set_cache_size(struct unw_addr_space *space, size_t size, int flags) {
  (void)size;
  if (space != &local_space)
    return -UNW_EINVAL;
  if (flags != 0)
    return -UNW_EUNSPEC;
  uncoil_private_trace_1.forget(0, UINT64_MAX);
  return 0;
}
