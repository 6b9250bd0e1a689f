/* From an address to its module. Nothing is ever unloaded, so every module is permanent. */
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

/* For the records after `last`, while a dlopen is under way. If we have interrupted one that is
   failing, its own are still in the list, but may have been freed and their files unmapped. */
static COLD bool find_during_dlopen(const struct musl_record *last, uint64_t address,
                                    struct module *module) {
  for (const struct musl_record *at; (at = record_after(last)) != NULL; last = at) {
    if (!system_range_is_readable(address_of(at), sizeof *at))
      return false;
    const struct musl_record copy = *at;
    if (copy.link.l_prev != &last->link ||
        !system_range_is_readable(address_of(copy.headers),
                                  (uint32_t)copy.header_count * sizeof *copy.headers))
      return false;
    if (record_holds(&copy, address, module)) {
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

struct module_span module_span_at(uint64_t address) {
  struct module module;
  if (!module_find(address, &module))
    return (struct module_span){0, 0};
  const Elf64_Phdr *segment = module_segment(&module, address);
  return (struct module_span){module.base, module.bias + segment->p_vaddr + segment->p_memsz};
}

bool was_loaded_with_program(uint64_t address) {
  struct module module;
  for (struct start_up_list at = start_up_first(); at.link != NULL; at = start_up_next(at))
    if (record_holds((const struct musl_record *)at.link, address, &module))
      return true;
  return first_record() == NULL;
}

/* The loader is libc too. In a static program, libc may be anywhere. */
bool may_be_libc_without_tables(uint64_t address) {
  struct module module;
  const struct start_up_list list = start_up_first();
  return module_find(address, &module) && (list.link == NULL || module.bias == list.loader_bias);
}
