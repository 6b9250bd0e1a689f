#include "compat/libgcc/interposer.h"

#include "compat/libgcc/locking_finder.h"
#include "unwind/core/registry/foreign_record.h"

uncoil_status hook_lookup_by_interposer(uint64_t address, struct lookup *lookup) {
  const void *(*volatile bound_by_the_loader)(void *, struct dwarf_eh_bases *) = _Unwind_Find_FDE;
  if (locking_finder_is_shunned((uintptr_t)bound_by_the_loader))
    return UNCOIL_NO_TABLE;
  struct dwarf_eh_bases bases = {0};
  uint64_t at = address_of(bound_by_the_loader(pointer_at(address), &bases));
  if (at == 0)
    return UNCOIL_NO_TABLE;
  lookup->is_registered = true;
  lookup->registered = (struct found_code){0};
  struct code *code = &lookup->registered.code;
  const struct table_bases table_bases = {address_of(bases.tbase), address_of(bases.dbase)};
  if (foreign_record_read(&(struct probed_pages){0}, &at, code) != RECORD_FDE ||
      code_parse_fde(code, table_bases, &lookup->fde) != UNCOIL_OK)
    return UNCOIL_BAD_TABLE;
  return fde_covers(&lookup->fde, address) ? UNCOIL_OK : UNCOIL_NO_TABLE;
}
