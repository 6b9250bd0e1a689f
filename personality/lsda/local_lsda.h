/* Reads an LSDA in this process, whose size nothing records. */
#pragma once

#include "personality/lsda/lsda.h"
#include "unwind/core/modules/module.h"

struct local_lsda {
  struct dwarf_section section;
  struct lsda header;
  struct call_site call_site;
};

/* As lsda_find_call_site. Reads are bounded by a segment of `module` if the LSDA lies in one, and
   by probes if not, or if `module` is null. */
uncoil_status local_find_call_site(const struct module *module, uint64_t lsda_address,
                                   uint64_t function_start, uint64_t address,
                                   struct local_lsda *lsda);
