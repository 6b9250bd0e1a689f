#include "personality/lsda/local_lsda.h"

#include "unwind/core/base/system.h"

/* Extends the section, a page at a time, until it reaches `end` or unreadable memory. */
static void probe_until(struct dwarf_section *section, uint64_t end) {
  while (address_of(section->end) < end && system_page_is_readable(address_of(section->end)))
    section->end = pointer_at(page_start(address_of(section->end)) + PAGE_BYTES);
}

uncoil_status local_find_call_site(const struct module *module, uint64_t lsda_address,
                                   uint64_t function_start, uint64_t address,
                                   struct local_lsda *lsda) {
  struct dwarf_section *section = &lsda->section;
  if (module != NULL)
    module_open_bytes(module, lsda_address, section);
  else
    *section = (struct dwarf_section){.memory = &probed_memory};
  const bool needs_probes = section->begin == NULL;
  if (needs_probes) {
    section->begin = section->end = pointer_at(lsda_address);
    probe_until(section, lsda_address + LSDA_HEADER_MAX_BYTES);
  }
  if (!lsda_read_header(section, lsda_address, function_start, &lsda->header))
    return UNCOIL_BAD_LSDA;
  if (needs_probes)
    probe_until(section, lsda->header.call_sites + lsda->header.call_sites_size);
  return lsda_find_call_site(section, &lsda->header, address, &lsda->call_site);
}
