/* Reads an LSDA in this process, whose size nothing records. */
#pragma once

#include "personality/lsda/lsda.h"
#include "unwind/core/modules/module.h"

struct local_lsda {
  struct dwarf_section section;
  struct lsda header;
  struct call_site call_site;
  bool is_constant; /* The program cannot write there. */
};

/* As lsda_find_call_site. Reads are bounded by the segment of `module` that holds the LSDA. With no
   module it is generated code's, and is believed as libgcc believes it. */
static inline uncoil_status local_find_call_site(const struct module *module, uint64_t lsda_address,
                                                 uint64_t function_start, uint64_t address,
                                                 struct local_lsda *lsda) {
  lsda->header = (struct lsda){0};
  lsda->call_site = (struct call_site){0};
  lsda->is_constant = module != NULL && module_open_bytes(module, lsda_address, &lsda->section);
  if (module == NULL)
    open_bytes(pointer_at(lsda_address), pointer_at(INT64_MAX), &lsda->section);
  return lsda_read_header(&lsda->section, lsda_address, function_start, &lsda->header)
             ? lsda_find_call_site(&lsda->section, &lsda->header, address, &lsda->call_site)
             : UNCOIL_BAD_LSDA;
}
