#include "compat/libgcc/interposer.h"

#include "compat/libgcc/locking_finder.h"

/* Nothing says how far its FDE and CIE go, and libgcc does not ask. */
static uncoil_status believe(const void *record, const struct dwarf_eh_bases *bases,
                             uint64_t address, struct lookup *lookup) {
  lookup->is_registered = true;
  lookup->provider = NULL;
  lookup->registered = (struct found_code){0};
  lookup->fde.section = (struct dwarf_section){.begin = pointer_at(PAGE_BYTES),
                                               .end = pointer_at(INT64_MAX),
                                               .text_base = address_of(bases->tbase),
                                               .data_base = address_of(bases->dbase),
                                               .memory = &believed_memory};
  if (dwarf_parse_fde_in_place(record, &lookup->fde) != UNCOIL_OK)
    return UNCOIL_BAD_TABLE;
  return fde_covers(&lookup->fde, address) ? UNCOIL_OK : UNCOIL_NO_TABLE;
}

uncoil_status hook_lookup_by_interposer(uint64_t address, struct lookup *lookup) {
  const void *(*volatile bound_by_the_loader)(void *, struct dwarf_eh_bases *) = _Unwind_Find_FDE;
  if (locking_finder_is_shunned((uintptr_t)bound_by_the_loader))
    return UNCOIL_NO_TABLE;
  struct dwarf_eh_bases bases = {0};
  const void *record = bound_by_the_loader(pointer_at(address), &bases);
  return record != NULL ? believe(record, &bases, address, lookup) : UNCOIL_NO_TABLE;
}
