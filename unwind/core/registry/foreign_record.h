/* Records of .eh_frame that a program hands us by address alone. Nothing says how far they go, so
   their pages are probed before they are read. */
#pragma once

#include "unwind/core/registry/registry.h"

/* The last pages probed, for FDEs and for CIEs. A probe costs more than all the rest, and records
   come in runs. Starts as zeros, and must be forgotten when a table may have been unmapped. */
struct probed_pages {
  uint64_t page[2];
  uint64_t known_begin, known_end; /* Bytes that need no probe, if any. */
};

/* Says what the record at `*at` is, and moves past it. For an FDE it sets `data` and both bounds in
   `code`, having probed the CIE too. What cannot be read is RECORD_MALFORMED, and `*at` stays if that
   is the record itself. */
enum record_kind foreign_record_read(struct probed_pages *probed, uint64_t *at, struct code *code);
