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

ALWAYS_INLINE uint64_t load_int32(uint64_t address) {
  int32_t value;
  __builtin_memcpy(&value, pointer_at(address), sizeof value);
  return (uint64_t)(int64_t)value;
}

/* The layout of an FDE with a 32-bit length, up to the end of its range. */
enum { FDE_ID_AT = 4, FDE_START_AT = 8, NEAR_FDE_BYTES = 16, FAR_FDE_BYTES = 24 };

/* The same for the record that follows, but of an FDE whose CIE was met just before it reads only
   the range. */
ALWAYS_INLINE struct scanned_record table_scan_next(struct table_scan *scan, uint64_t at) {
  if (LIKELY(at + FDE_START_AT <= scan->quick_end)) {
    const uint64_t size = FDE_ID_AT + (uint64_t)(uint32_t)load_int32(at);
    const uint64_t cie = at + FDE_ID_AT - load_int32(at + FDE_ID_AT), field = at + FDE_START_AT;
    if (size == FDE_ID_AT)
      return (struct scanned_record){0};
    const bool is_far = cie == scan->far_cie[0] || cie == scan->far_cie[1];
    const bool is_near = cie == scan->near_cie[0] || cie == scan->near_cie[1];
    if (LIKELY(at + size <= scan->quick_end && cie != 0 && (is_far || is_near) &&
               size >= (is_far ? FAR_FDE_BYTES : NEAR_FDE_BYTES))) {
      const uint64_t stored = is_far ? load_word(field) : load_int32(field);
      const uint64_t start = is_far || stored == 0 ? stored : field + stored;
      const uint64_t length = is_far ? load_word(field + 8) : load_int32(field + 4);
      if (LIKELY(((start - 1) | (length - 1)) < CODE_ADDRESS_LIMIT / 4))
        return (struct scanned_record){at, at + size, start, start + length, false};
    }
  }
  return table_scan_parse(scan, at);
}
