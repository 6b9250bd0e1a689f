/* From an address to its module. Nothing is ever unloaded, so every module is permanent. */
#include "unwind/libc/gnu_source.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "unwind/core/modules/module.h"
#include "unwind/libc/libc.h"
#include "unwind/libc/musl/loader_list.h"
#include "unwind/libc/start_up_list.h"

/* The last record found for each stretch of addresses, which spares a pass over hundreds. */
enum { STRETCH_BITS = 16, HINT_BITS = 8 };
static const struct musl_record *_Atomic hints[1 << HINT_BITS];

static bool record_holds(const struct musl_record *record, uint64_t address,
                         struct module *module) {
  module->bias = record->link.l_addr;
  module->headers = record->headers;
  module->header_count = (size_t)record->header_count;
  if (address < module->bias || module_segment(module, address) == NULL)
    return false;
  module->path = record->link.l_prev == NULL      ? ""
                 : record->link.l_name[0] == '\0' ? VDSO_NAME
                                                  : record->link.l_name;
  module->load = LOAD_PERMANENT;
  module_complete(module);
  return true;
}

/* The kernel copies it, since another thread might unmap it just after a probe. */
static bool copy_if_mapped(const void *from, void *to, size_t size) {
  const struct iovec local = {to, size}, remote = {pointer_at(address_of(from)), size};
  const int programs_errno = errno;
  const long copied = syscall(SYS_process_vm_readv, getpid(), &local, 1L, &remote, 1L, 0L);
  const bool is_refused = copied < 0 && errno != EFAULT;
  errno = programs_errno;
  return is_refused ? probed_memory.read(NULL, address_of(from), to, size) : copied == (long)size;
}

static bool copy_holds(const struct musl_record *copy, uint64_t address) {
  Elf64_Phdr header;
  const struct module one = {.bias = copy->link.l_addr, .headers = &header, .header_count = 1};
  for (int32_t i = 0; i < copy->header_count && address >= one.bias; i++) {
    if (!copy_if_mapped(copy->headers + i, &header, sizeof header))
      return false;
    if (module_segment(&one, address) != NULL)
      return true;
  }
  return false;
}

/* For the records after `last`, while a dlopen is under way. If it is failing, its own may be freed and
   their files unmapped at any moment. None of their code has run, so no frame leads into them. */
static COLD bool find_during_dlopen(const struct musl_record *last, uint64_t address,
                                    struct module *module) {
  struct musl_record copy;
  for (const struct link_map *previous = &last->link, *at = (const void *)record_after(last);
       at != NULL && copy_if_mapped(at, &copy, sizeof copy) && copy.link.l_prev == previous;
       previous = at, at = copy.link.l_next) {
    if (copy_holds(&copy, address) && record_holds(&copy, address, module)) {
      module->load = LOAD_UNKNOWN;
      return true;
    }
  }
  return false;
}

static NOINLINE bool search_list(uint64_t address, const struct musl_record *_Atomic *hint,
                                 struct module *module) {
  const struct musl_record *at = first_record();
  if (at == NULL)
    return (module_of_program(module) && module_segment(module, address) != NULL) ||
           (module_of_vdso(module) && module_segment(module, address) != NULL);
  const bool is_up_to_date = catch_up_with_loader();
  for (const struct musl_record *const last = last_lasting_record();
       !record_holds(at, address, module); at = record_after(at))
    if (at == last)
      return !is_up_to_date && find_during_dlopen(last, address, module);
  atomic_store_explicit(hint, at, memory_order_release);
  return true;
}

bool module_find(uint64_t address, struct module *module) {
  const struct musl_record *_Atomic *hint =
      &hints[fold_address(address >> STRETCH_BITS, HINT_BITS)];
  const struct musl_record *record = atomic_load_explicit(hint, memory_order_acquire);
  return (record != NULL && record_holds(record, address, module)) ||
         search_list(address, hint, module);
}

uint64_t module_load_number(uint64_t address) {
  struct module module;
  return module_find(address, &module) ? module.load : LOAD_UNKNOWN;
}

uint64_t module_base_at(uint64_t address) {
  struct module module;
  return module_find(address, &module) ? module.base : 0;
}

bool was_loaded_with_program(uint64_t address) {
  struct module module;
  for (struct start_up_list at = start_up_first(); at.link != NULL; at = start_up_next(at))
    if (record_holds((const struct musl_record *)at.link, address, &module))
      return true;
  return first_record() == NULL;
}
