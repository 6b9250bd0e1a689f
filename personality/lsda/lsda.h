/* The call-site table in the language-specific data area that GCC and Clang emit. Pure. */
#pragma once

#include "unwind/core/dwarf/reader.h"
#include "unwind/include/uncoil/status.h"

struct call_site {
  uint64_t start, end;
  uint64_t landing_pad; /* 0 if there is nothing to run. */
  uint64_t action;      /* 0 for a cleanup; otherwise 1 + an offset into the action table. */
};

struct lsda {
  uint64_t function_start, landing_pad_base;
  uint64_t call_sites, call_sites_size; /* The table's target address and length. */
  uint64_t types_end;                   /* Unless `type_encoding` is DW_EH_PE_omit. */
  uint8_t call_site_encoding, type_encoding;
};

/* Reads the header at the target address `address`. The table need not lie within `section`. */
bool lsda_read_header(const struct dwarf_section *section, uint64_t address,
                      uint64_t function_start, struct lsda *lsda);

/* Finds the call site that covers `address`: UNCOIL_OK, UNCOIL_NO_TABLE or UNCOIL_BAD_LSDA. */
uncoil_status lsda_find_call_site(const struct dwarf_section *section, const struct lsda *lsda,
                                  uint64_t address, struct call_site *found);
