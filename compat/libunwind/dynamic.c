/* A table's FDEs go to the runtime's registry, where every walk finds them. The list serves for
   names, and for debuggers. */
#include "compat/libunwind/dynamic.h"

#include <pthread.h>

/* Writers hold the mutex, and publish `first` and each `next` with a release. */
static unw_dyn_info_list_t list;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

struct table_entry {
  int32_t code_offset, fde_offset;
};

/* The two formats differ only in the code's offset, and the FDE says that too. */
static void for_each_fde(const unw_dyn_info_t *info, void (*action)(const void *fde)) {
  if (info->format != UNW_INFO_FORMAT_REMOTE_TABLE && info->format != UNW_INFO_FORMAT_IP_OFFSET)
    return;
  const unw_dyn_remote_table_info_t *table = &info->u.rti;
  struct table_entry entries[32];
  for (uint64_t done = 0, count; done < table->table_len; done += count) {
    count =
        table->table_len - done < COUNT_OF(entries) ? table->table_len - done : COUNT_OF(entries);
    if (!uncoil_private_trace.read(table->table_data + done * sizeof *entries, entries,
                                   count * sizeof *entries))
      return;
    for (uint64_t i = 0; i < count; i++)
      action(pointer_at(table->segbase + (uint64_t)(int64_t)entries[i].fde_offset));
  }
}

PUBLIC void _U_dyn_register(unw_dyn_info_t *info) {
  pthread_mutex_lock(&mutex);
  for_each_fde(info, uncoil_private_trace.add_fde);
  info->prev = NULL;
  info->next = list.first;
  if (info->next != NULL)
    info->next->prev = info;
  __atomic_store_n(&list.first, info, __ATOMIC_RELEASE);
  list.generation++;
  pthread_mutex_unlock(&mutex);
}

/* It leaves `next` alone, for a reader who has got this far. */
PUBLIC void _U_dyn_cancel(unw_dyn_info_t *info) {
  pthread_mutex_lock(&mutex);
  unw_dyn_info_t **link = info->prev != NULL ? &info->prev->next : &list.first;
  if (*link == info) {
    __atomic_store_n(link, info->next, __ATOMIC_RELEASE);
    if (info->next != NULL)
      info->next->prev = info->prev;
    info->prev = NULL;
    list.generation++;
    for_each_fde(info, uncoil_private_trace.remove_fde);
  }
  pthread_mutex_unlock(&mutex);
}

PUBLIC unw_word_t _U_dyn_info_list_addr(void) {
  return address_of(&list);
}

const unw_dyn_info_t *dynamic_info_at(uint64_t address) {
  const unw_dyn_info_t *info = __atomic_load_n(&list.first, __ATOMIC_ACQUIRE);
  while (info != NULL && (address < info->start_ip || address >= info->end_ip))
    info = __atomic_load_n(&info->next, __ATOMIC_ACQUIRE);
  return info;
}
