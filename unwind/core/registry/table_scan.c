#include "unwind/core/registry/table_scan.h"

enum { MAX_QUICK_BYTES = 1 << 30 }; /* So that the mark of a 64-bit length never fits. */

static void remember(uint64_t latest[2], uint64_t cie) {
  if (latest[0] != cie) {
    latest[1] = latest[0];
    latest[0] = cie;
  }
}

static bool is_near(uint8_t encoding) {
  return encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

static bool is_far(uint8_t encoding) {
  return encoding == DW_EH_PE_absptr || encoding == DW_EH_PE_udata8 || encoding == DW_EH_PE_sdata8;
}

/* Prepares table_scan_next for what follows an FDE, which with its CIE spans `low` to `high`. */
ALWAYS_INLINE void learn(struct table_scan *scan, uint64_t low, uint64_t high, uint64_t cie,
                         uint8_t encoding, uint64_t next) {
  scan->low = scan->high == 0 || low < scan->low ? low : scan->low;
  scan->high = high > scan->high ? high : scan->high;
  if (is_near(encoding))
    remember(scan->near_cie, cie);
  else if (is_far(encoding))
    remember(scan->far_cie, cie);

  uint64_t end = page_start(next - 1) + PAGE_BYTES;
  if (next >= scan->probed.known_begin && next < scan->probed.known_end)
    end = scan->probed.known_end;
  end = end < scan->limit ? end : scan->limit;
  scan->quick_end = end < next + MAX_QUICK_BYTES ? end : next + MAX_QUICK_BYTES;
}

/* What parse_any would make of the commonest small table: an FDE with no personality, at or after
   `at`, in the page that was probed last and with its CIE before it there. */
ALWAYS_INLINE struct scanned_fde parse_plain(struct table_scan *scan, uint64_t at) {
  /* After the id: version 1, the letters, alignments of 1 and -8, column 16 and a byte of data. */
  static const uint8_t plain_cie[] = {1, 'z', 'R', 0, 1, 0x78, UNCOIL_RIP, 1};
  enum { ENCODING_AT = FDE_START_AT + sizeof plain_cie };
  const uint64_t page = scan->probed.page[0], last = page + PAGE_BYTES - FDE_START_AT;
  if (page == 0 || at < page || at > last)
    return (struct scanned_fde){0};
  if (load_int32(at + FDE_ID_AT) == 0 && (uint32_t)load_int32(at) >= ENCODING_AT - FDE_ID_AT)
    at += FDE_ID_AT + (uint64_t)(uint32_t)load_int32(at);
  if (at > last || at >= scan->limit)
    return (struct scanned_fde){0};
  const uint64_t size = FDE_ID_AT + (uint64_t)(uint32_t)load_int32(at);
  const uint64_t cie = at + FDE_ID_AT - load_int32(at + FDE_ID_AT);
  if (at + size > page + PAGE_BYTES || cie < page || cie >= at || at - cie <= ENCODING_AT)
    return (struct scanned_fde){0};
  const uint64_t cie_size = FDE_ID_AT + load_word(cie);
  const uint8_t encoding = *(const uint8_t *)pointer_at(cie + ENCODING_AT);
  const uint64_t data_size_at = is_far(encoding) ? FAR_FDE_BYTES : NEAR_FDE_BYTES;
  if (cie_size <= ENCODING_AT || cie_size > at - cie ||
      load_word(cie + FDE_START_AT) != load_word(address_of(plain_cie)) ||
      !(is_near(encoding) || is_far(encoding)) || size <= data_size_at ||
      *(const uint8_t *)pointer_at(at + data_size_at) != 0)
    return (struct scanned_fde){0};
  const struct scanned_fde fde = read_fde_range(at, size, is_far(encoding));
  if (fde.record != 0)
    learn(scan, cie, fde.next, cie, encoding, fde.next);
  return fde;
}

static NOINLINE struct scanned_fde parse_any(struct table_scan *scan, uint64_t at) {
  while (at < scan->limit) {
    const uint64_t record = at;
    struct code code;
    struct fde fde;
    const enum record_kind kind = foreign_record_read(&scan->probed, &at, &code);
    if (kind == RECORD_TERMINATOR)
      break;
    if (kind == RECORD_CIE)
      continue;
    if (kind != RECORD_FDE || code_parse_fde(&code, scan->bases, &fde) != UNCOIL_OK ||
        fde.end >= CODE_ADDRESS_LIMIT) {
      scan->status = UNCOIL_BAD_TABLE;
      if (at == record)
        break;
    } else if (!fde_is_empty(&fde)) {
      learn(scan, address_of(fde.section.begin), address_of(fde.section.end),
            address_of(fde.cie_record), fde.pointer_encoding, at);
      return (struct scanned_fde){record, at, fde.start, fde.end};
    }
  }
  return (struct scanned_fde){0};
}

struct scanned_fde table_scan_parse(struct table_scan *scan, uint64_t at) {
  const struct scanned_fde fde = parse_plain(scan, at);
  return fde.record != 0 ? fde : parse_any(scan, at);
}

struct scanned_fde table_scan_find(struct table_scan *scan, uint64_t at, uint64_t start,
                                   uint64_t end) {
  struct scanned_fde fde = {.next = at};
  do
    fde = table_scan_next(scan, fde.next);
  while (fde.record != 0 && (fde.end <= start || fde.start >= end));
  return fde;
}
