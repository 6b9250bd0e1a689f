/* Lists the code that a program's table describes, at a few instructions for each FDE. A dead or
   malformed record is passed over; only a length that leads nowhere ends the scan early. */
#pragma once

#include "unwind/core/registry/foreign_record.h"

/* A registered range ends below this. */
#define CODE_ADDRESS_LIMIT (UINT64_C(1) << 62)

struct table_scan {
  uint64_t limit; /* No record begins at or after this. */
  struct table_bases bases;
  struct probed_pages probed;
  uncoil_status status; /* UNCOIL_BAD_TABLE once anything was malformed. */
  uint64_t low, high;   /* Around the CIEs of the FDEs so far, and the first FDE. */
  uint64_t quick_end;   /* The bytes from the next record up to here are readable. */
  uint64_t near_cie[2]; /* The latest CIEs whose FDEs have 4-byte pc-relative addresses. */
  uint64_t far_cie[2];  /* And those with 8-byte absolute ones. */
};

struct scanned_fde {
  uint64_t record; /* 0 at the end of the table. */
  uint64_t next;   /* The record after it. */
  uint64_t start, end;
};

static inline void table_scan_begin(struct table_scan *scan, uint64_t limit,
                                    struct table_bases bases, struct probed_pages probed) {
  scan->limit = limit;
  scan->bases = bases;
  scan->probed = probed;
  scan->status = UNCOIL_OK;
  scan->low = scan->high = scan->quick_end = 0;
  scan->near_cie[0] = scan->near_cie[1] = scan->far_cie[0] = scan->far_cie[1] = 0;
}

/* The first FDE at or after the record `at` that describes code, by parsing all of each. */
struct scanned_fde table_scan_parse(struct table_scan *scan, uint64_t at);

ALWAYS_INLINE uint64_t load_int32(uint64_t address) {
  int32_t value;
  __builtin_memcpy(&value, pointer_at(address), sizeof value);
  return (uint64_t)(int64_t)value;
}

/* The layout of an FDE with a 32-bit length, up to the end of its range. */
enum { FDE_ID_AT = 4, FDE_START_AT = 8, NEAR_FDE_BYTES = 16, FAR_FDE_BYTES = 24 };

/* Reads the range of a readable FDE. `record` is 0 if it is dead, or in any way unusual. */
ALWAYS_INLINE struct scanned_fde read_fde_range(uint64_t at, uint64_t size, bool is_far) {
  if (size < (is_far ? FAR_FDE_BYTES : NEAR_FDE_BYTES))
    return (struct scanned_fde){0};
  const uint64_t field = at + FDE_START_AT;
  const uint64_t stored = is_far ? load_word(field) : load_int32(field);
  const uint64_t start = is_far || stored == 0 ? stored : field + stored;
  const uint64_t length = is_far ? load_word(field + 8) : load_int32(field + 4);
  return LIKELY(((start - 1) | (length - 1)) < CODE_ADDRESS_LIMIT / 4)
             ? (struct scanned_fde){at, at + size, start, start + length}
             : (struct scanned_fde){0};
}

/* As table_scan_parse, but of an FDE whose CIE was met just before it reads only the range. */
ALWAYS_INLINE struct scanned_fde table_scan_next(struct table_scan *scan, uint64_t at) {
  if (LIKELY(at + FDE_START_AT <= scan->quick_end)) {
    const uint64_t size = FDE_ID_AT + (uint64_t)(uint32_t)load_int32(at);
    const uint64_t cie = at + FDE_ID_AT - load_int32(at + FDE_ID_AT);
    struct scanned_fde fde = {0};
    __builtin_prefetch(pointer_at(at + PAGE_BYTES / 2)); /* The CPU stops at the end of a page. */
    if (size == FDE_ID_AT)
      return fde;
    if (UNLIKELY(at + size > scan->quick_end || cie == 0))
      return table_scan_parse(scan, at);
    if (cie == scan->far_cie[0] || cie == scan->far_cie[1])
      fde = read_fde_range(at, size, true);
    else if (cie == scan->near_cie[0] || cie == scan->near_cie[1])
      fde = read_fde_range(at, size, false);
    if (LIKELY(fde.record != 0))
      return fde;
  }
  return table_scan_parse(scan, at);
}

/* The first FDE from `at` on that overlaps a range of code. */
struct scanned_fde table_scan_find(struct table_scan *scan, uint64_t at, uint64_t start,
                                   uint64_t end);
