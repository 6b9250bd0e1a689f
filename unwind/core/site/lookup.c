#include "unwind/core/site/lookup.h"

uncoil_status lookup_code(struct open_module *open, uint64_t address, struct fde *fde,
                          struct origin *origin) {
  origin->is_module = !registry_find(address, &origin->found);
  if (origin->is_module)
    return module_find_fde(open, address, fde);
  if (code_kind_of(origin->found.rank) == CODE_PROVIDER)
    return UNCOIL_PROVIDER_FAILED;
  fde->section = code_kind_of(origin->found.rank) == CODE_TABLE
                     ? believed_section(origin->found.bases)
                     : code_section(&origin->found.code, origin->found.bases, &believed_memory);
  const uncoil_status status = dwarf_parse_fde_in_place(origin->found.code.data, fde);
  /* Registering checked the FDE's own indirect pointers, but none in its instructions. */
  fde->section.memory = &module_memory;
  return status;
}
