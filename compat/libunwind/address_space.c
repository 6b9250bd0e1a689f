/* The local address space, its accessors and its cache: uncoil's own, which all threads share. */
#include "unwind/libc/gnu_source.h"

#include <dlfcn.h>

#include "compat/libunwind/cursor.h"

struct unw_addr_space local_space;

PUBLIC unw_addr_space_t unw_local_addr_space = &local_space;

/* nongnu's library for other processes has two of our names too, for its own address spaces, and may
   come after us. */
#define TEXT_OF(name) #name
#define NEXT_DEFINITION(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, TEXT_OF(name)))

PUBLIC void unw_flush_cache(unw_addr_space_t space, unw_word_t low, unw_word_t high) {
  if (space != &local_space) {
    __typeof__(unw_flush_cache) *const next = NEXT_DEFINITION(unw_flush_cache);
    if (next != NULL)
      next(space, low, high);
  } else if (low < high || high == 0) { /* From 0 to 0 is everything. Any range forgets as much. */
    uncoil_private_trace.forget();
  }
}

/* The shared cache meets UNW_CACHE_PER_THREAD too, whose point is that a hit takes no lock. */
PUBLIC int unw_set_caching_policy(unw_addr_space_t space, unw_caching_policy_t policy) {
  if (space != &local_space)
    return -UNW_EINVAL;
  STORE_RELAXED(local_space.is_uncached, policy == UNW_CACHE_NONE);
  uncoil_private_trace.forget();
  return 0;
}

/* The size is a minimum, which the API caps without saying so. Ours always has its greatest size. */
PUBLIC int unw_set_cache_size(unw_addr_space_t space, size_t size, int flags) {
  (void)size;
  if (space != &local_space)
    return -UNW_EINVAL;
  if (flags != 0)
    return -UNW_EUNSPEC;
  uncoil_private_trace.forget();
  return 0;
}

static int find_proc_info(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                          int need_info, void *unused) {
  (void)need_info;
  return unw_get_proc_info_by_ip(space, ip, info, unused);
}

/* find_proc_info allocates nothing. */
static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *unused) {
  (void)space, (void)info, (void)unused;
}

static int get_list_address(unw_addr_space_t space, unw_word_t *address, void *unused) {
  (void)space, (void)unused;
  *address = _U_dyn_info_list_addr();
  return 0;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *unused) {
  (void)space, (void)unused;
  if (write == 0)
    return uncoil_private_trace.read(address, value, sizeof *value) ? 0 : -UNW_EINVAL;
  __builtin_memcpy(pointer_at(address), value, sizeof *value);
  return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *cursor) {
  (void)space;
  return write != 0 ? unw_set_reg(cursor, number, *value) : unw_get_reg(cursor, number, value);
}

static int access_float(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
                        void *cursor) {
  (void)space;
  return write != 0 ? unw_set_fpreg(cursor, number, *value) : unw_get_fpreg(cursor, number, value);
}

static int resume(unw_addr_space_t space, unw_cursor_t *cursor, void *unused) {
  (void)space, (void)unused;
  return unw_resume(cursor);
}

static int get_symbol_range(unw_addr_space_t space, unw_word_t ip, unw_word_t *start,
                            unw_word_t *end, void *unused) {
  (void)space, (void)unused;
  struct code_name found;
  if (!find_code_name(ip, NULL, 0, &found))
    return -UNW_ENOINFO;
  *start = found.start;
  *end = found.end;
  return 0;
}

PUBLIC unw_accessors_t *unw_get_accessors(unw_addr_space_t space) {
  static unw_accessors_t local = {.find_proc_info = find_proc_info,
                                  .put_unwind_info = put_unwind_info,
                                  .get_dyn_info_list_addr = get_list_address,
                                  .access_mem = access_memory,
                                  .access_reg = access_register,
                                  .access_fpreg = access_float,
                                  .resume = resume,
                                  .get_proc_name = unw_get_proc_name_by_ip,
                                  .get_elf_filename = unw_get_elf_filename_by_ip,
                                  .get_proc_ip_range = get_symbol_range};
  if (space == &local_space)
    return &local;
  __typeof__(unw_get_accessors) *const next = NEXT_DEFINITION(unw_get_accessors);
  return next != NULL ? next(space) : NULL;
}
