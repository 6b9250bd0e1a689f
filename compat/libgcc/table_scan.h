/* Lists the records of a table that a program hands us by address alone, at a few instructions for
   each FDE. Nothing says how far the table goes, so each page is probed before it is read. Only a
   length that leads nowhere ends the scan early. */
#pragma once

#include "unwind/core/registry/registry.h"

struct table_scan {
  struct table_bases bases;
  uncoil_status status; /* UNCOIL_BAD_TABLE once anything was malformed. */
  uint64_t low, high;   /* Around the CIEs of the FDEs so far, and the first FDE. */
  uint64_t quick_end;   /* The bytes from the next record up to here are readable. */
  uint64_t near_cie[2]; /* The latest CIEs whose FDEs have 4-byte pc-relative addresses. */
  uint64_t far_cie[2];  /* And those with 8-byte absolute ones. */
};

struct scanned_record {
  uint64_t address;    /* 0 at the end of the table. */
  uint64_t next;       /* The record after it. */
  uint64_t start, end; /* Of its code. Both are 0 for a CIE, and for a dead or malformed FDE. */
  bool is_cie;
};

/* These need the registry's lock. The pages probed are remembered from one table to the next,
   since small ones share pages, and must be forgotten when a table may have been unmapped. */
void table_scan_forget_pages(void);
bool table_scan_can_read(uint64_t address, uint64_t size);

/* The record at an address, by parsing all of it. */
struct scanned_record table_scan_parse(struct table_scan *scan, uint64_t at);

/* Most JITs give each function a table of its own. If this is one, gives its code.
   Unless `is_terminated`, what follows the FDE does not matter. */
bool table_scan_single(uint64_t table, bool is_terminated, struct code *code);

/* The layout of an FDE with a 32-bit length, up to the end of its range. */
enum { FDE_ID_AT = 4, FDE_START_AT = 8, NEAR_FDE_BYTES = 16, FAR_FDE_BYTES = 24 };

ALWAYS_INLINE bool read_fde_range(uint64_t at, uint64_t size, bool is_far,
                                  struct scanned_record *fde) {
  if (size < (is_far ? FAR_FDE_BYTES : NEAR_FDE_BYTES))
    return false;
  const uint64_t field = at + FDE_START_AT;
  const uint64_t stored = is_far ? load_word(field) : load_int32(field);
  const uint64_t start = is_far || stored == 0 ? stored : field + stored;
  const uint64_t length = is_far ? load_word(field + 8) : load_int32(field + 4);
  *fde = (struct scanned_record){at, at + size, start, start + length, false};
  return ((start - 1) | (length - 1)) < CODE_ADDRESS_LIMIT / 4;
}

/* Reads only the range of the next record, if that is a usual FDE whose CIE was met just before. */
ALWAYS_INLINE bool table_scan_quickly(const struct table_scan *scan, uint64_t at,
                                      struct scanned_record *fde) {
  if (UNLIKELY(at + FDE_START_AT > scan->quick_end))
    return false;
  const uint64_t size = FDE_ID_AT + (uint64_t)(uint32_t)load_int32(at);
  const uint64_t cie = at + FDE_ID_AT - load_int32(at + FDE_ID_AT);
  if (UNLIKELY(at + size > scan->quick_end || cie == 0))
    return false;
  if (cie == scan->far_cie[0] || cie == scan->far_cie[1])
    return read_fde_range(at, size, true, fde);
  return (cie == scan->near_cie[0] || cie == scan->near_cie[1]) &&
         read_fde_range(at, size, false, fde);
}
