#include "unwind/libc/musl/loader_list.h"

#include "unwind/core/modules/module.h"
#include "unwind/libc/start_up_list.h"

/* Only the dynamic loader defines it. */
extern const struct r_debug *const _dl_debug_addr __attribute__((weak, visibility("default")));

static START_UP_DATA const struct musl_record *_Atomic last_lasting;
/* The count of successful dlopens whose files are all among the lasting. */
static START_UP_DATA _Atomic uint64_t loads_seen;

const struct musl_record *first_record(void) {
  return &_dl_debug_addr == NULL ? NULL : (const struct musl_record *)_dl_debug_addr->r_map;
}

struct start_up_list start_up_first(void) {
  const struct musl_record *program = first_record();
  return program == NULL ? (struct start_up_list){0}
                         : (struct start_up_list){&program->link, _dl_debug_addr->r_ldbase};
}

/* The vDSO, whose name is empty, is added after all that the program needs. Where there is none, only
   the files up to the loader itself are certain. */
struct start_up_list start_up_next(struct start_up_list list) {
  const bool ends = list.link->l_addr == list.loader_bias
                        ? vdso_header() == NULL
                        : list.link->l_prev != NULL && list.link->l_name[0] == '\0';
  return (struct start_up_list){ends ? NULL : list.link->l_next, list.loader_bias};
}

const struct musl_record *last_lasting_record(void) {
  if (atomic_load(&last_lasting) == NULL) {
    struct start_up_list at = start_up_first();
    while (at.link != NULL && start_up_next(at).link != NULL)
      at = start_up_next(at);
    atomic_compare_exchange_strong(&last_lasting, &(const struct musl_record *){NULL},
                                   (const struct musl_record *)at.link);
  }
  return atomic_load(&last_lasting);
}

/* Stopping at the first file, it never reaches the lock. */
static int read_load_count(struct dl_phdr_info *info, size_t size, void *count) {
  (void)size;
  *(uint64_t *)count = info->dlpi_adds;
  return true;
}

/* A record that is in the list while no dlopen is under way will stay. The two facts cannot be read
   at once, so they are read in turn, several times. To mislead us, a new dlopen would have to map a
   file and fail within every round, and get the same address for its record each time. */
static bool lasts(const struct musl_record *previous, const struct musl_record *record) {
  enum { ROUNDS = 8 };
  for (int round = 0; round < ROUNDS; round++)
    if (__atomic_load_n(&_dl_debug_addr->r_state, __ATOMIC_ACQUIRE) != RT_CONSISTENT ||
        record_after(previous) != record)
      return false;
  return true;
}

bool catch_up_with_loader(void) {
  if (record_after(last_lasting_record()) == NULL)
    return true;
  /* No code of a file runs before its dlopen is counted. */
  uint64_t loads = 0;
  dl_iterate_phdr(read_load_count, &loads);
  if (loads == atomic_load(&loads_seen))
    return true;
  for (const struct musl_record *last, *next;
       (next = record_after(last = atomic_load(&last_lasting))) != NULL;) {
    if (!lasts(last, next))
      return false;
    atomic_compare_exchange_strong(&last_lasting, &last, next);
  }
  atomic_store(&loads_seen, loads);
  return true;
}
