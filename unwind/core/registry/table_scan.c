#include "unwind/core/registry/table_scan.h"

enum { MAX_QUICK_BYTES = 1 << 30 }; /* So that the mark of a 64-bit length never fits. */

static void remember(uint64_t latest[2], uint64_t cie) {
  if (latest[0] != cie) {
    latest[1] = latest[0];
    latest[0] = cie;
  }
}

/* Prepares table_scan_next for the FDEs that follow this one. */
static void learn(struct table_scan *scan, const struct fde *fde, uint64_t next) {
  const uint64_t low = address_of(fde->section.begin), high = address_of(fde->section.end);
  scan->low = scan->high == 0 || low < scan->low ? low : scan->low;
  scan->high = high > scan->high ? high : scan->high;

  const uint8_t encoding = fde->pointer_encoding;
  if (encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
    remember(scan->near_cie, address_of(fde->cie_record));
  else if (encoding == DW_EH_PE_absptr || encoding == DW_EH_PE_udata8 ||
           encoding == DW_EH_PE_sdata8)
    remember(scan->far_cie, address_of(fde->cie_record));

  uint64_t end = page_start(next - 1) + PAGE_BYTES;
  if (next >= scan->probed.known_begin && next < scan->probed.known_end)
    end = scan->probed.known_end;
  end = end < scan->limit ? end : scan->limit;
  scan->quick_end = end < next + MAX_QUICK_BYTES ? end : next + MAX_QUICK_BYTES;
}

struct scanned_fde table_scan_parse(struct table_scan *scan, uint64_t at) {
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
      learn(scan, &fde, at);
      return (struct scanned_fde){record, at, fde.start, fde.end};
    }
  }
  return (struct scanned_fde){0};
}
