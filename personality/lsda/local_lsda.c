#include "personality/lsda/local_lsda.h"

uncoil_status local_find_call_site(const struct module *module, uint64_t lsda_address,
                                   uint64_t function_start, uint64_t address,
                                   struct local_lsda *lsda) {
  struct dwarf_section *section = &lsda->section;
  if (module != NULL)
    module_open_bytes(module, lsda_address, section);
  else
    *section = (struct dwarf_section){
        .begin = pointer_at(lsda_address), .end = pointer_at(INT64_MAX), .memory = &module_memory};
  if (!lsda_read_header(section, lsda_address, function_start, &lsda->header))
    return UNCOIL_BAD_LSDA;
  return lsda_find_call_site(section, &lsda->header, address, &lsda->call_site);
}
