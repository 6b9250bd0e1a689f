#include "unwind/lookup/interposer.h"

#include "unwind/base/system.h"

/* The record's bytes; none unless they are all readable. */
static struct dwarf_section probe_record(uint64_t address) {
  uint32_t length;
  if (!probed_memory.read(NULL, address, &length, sizeof length) ||
      !system_range_is_readable(address + sizeof length, length))
    return (struct dwarf_section){0};
  return (struct dwarf_section){.begin = pointer_at(address),
                                .end = pointer_at(address + sizeof length + length)};
}

uncoil_status lookup_by_interposer(uint64_t address, struct lookup *lookup) {
  const void *(*volatile bound_by_the_loader)(void *, struct dwarf_eh_bases *) = _Unwind_Find_FDE;
  struct dwarf_eh_bases bases = {0};
  const uint8_t *fde = bound_by_the_loader(pointer_at(address), &bases);
  if (fde == NULL)
    return UNCOIL_NO_TABLE;
  struct dwarf_section section = probe_record(address_of(fde));
  struct record record;
  if (dwarf_read_record(&section, section.begin, &record) != RECORD_FDE)
    return UNCOIL_BAD_TABLE;
  const struct dwarf_section cie = probe_record(record.cie);
  if (cie.begin == NULL)
    return UNCOIL_BAD_TABLE;
  section.begin = cie.begin < section.begin ? cie.begin : section.begin;
  section.end = cie.end > section.end ? cie.end : section.end;
  section.text_base = address_of(bases.tbase);
  section.data_base = address_of(bases.dbase);
  section.memory = &probed_memory;
  lookup->tables = NULL;
  lookup->registered = (struct found_code){0};
  if (dwarf_parse_fde(&section, fde, &lookup->fde) != UNCOIL_OK)
    return UNCOIL_BAD_TABLE;
  return fde_covers(&lookup->fde, address) ? UNCOIL_OK : UNCOIL_NO_TABLE;
}
