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

/* The same, but of an FDE whose CIE was met just before it reads only the range. */
ALWAYS_INLINE struct scanned_fde table_scan_next(struct table_scan *scan, uint64_t at) {
  enum { ID = 4, START = 8, NEAR_BYTES = 16, FAR_BYTES = 24 };
  if (LIKELY(at + NEAR_BYTES <= scan->quick_end)) {
    const uint64_t size = ID + (uint64_t)(uint32_t)load_int32(at);
    const uint64_t cie = at + ID - load_int32(at + ID);
    uint64_t start = 0, length = 0;
    if (UNLIKELY(at + size > scan->quick_end || cie == 0))
      return table_scan_parse(scan, at);
    if ((cie == scan->far_cie[0] || cie == scan->far_cie[1]) && size >= FAR_BYTES) {
      start = load_word(at + START);
      length = load_word(at + START + 8);
    } else if ((cie == scan->near_cie[0] || cie == scan->near_cie[1]) && size >= NEAR_BYTES &&
               load_int32(at + START) != 0) {
      start = at + START + load_int32(at + START);
      length = load_int32(at + START + 4);
    }
    if (LIKELY(((start - 1) | (length - 1)) < CODE_ADDRESS_LIMIT / 4))
      return (struct scanned_fde){at, at + size, start, start + length};
  }
  if (at + ID <= scan->quick_end && load_int32(at) == 0)
    return (struct scanned_fde){0};
  return table_scan_parse(scan, at);
}
