#include "unwind/core/registry/foreign_record.h"

#include "unwind/core/base/system.h"

enum { MAX_RECORD_BYTES = 64 << 20 };

static NOINLINE bool probe(struct probed_pages *probed, uint64_t address, uint64_t size,
                           bool is_cie) {
  if (address < PAGE_BYTES || address + size < address)
    return false;
  if (address >= probed->known_begin && address + size <= probed->known_end)
    return true;
  for (uint64_t page = page_start(address); page < address + size; page += PAGE_BYTES) {
    if (page != probed->page[0] && page != probed->page[1] && !system_page_is_readable(page))
      return false;
    probed->page[is_cie] = page;
  }
  return true;
}

ALWAYS_INLINE bool is_readable(struct probed_pages *probed, uint64_t address, uint64_t size,
                               bool is_cie) {
  const uint64_t page = probed->page[is_cie];
  return LIKELY(page != 0 && ((address ^ page) | ((address + size - 1) ^ page)) < PAGE_BYTES) ||
         probe(probed, address, size, is_cie);
}

/* The record's size, once all of it is known to be readable; 0 for a terminator. */
ALWAYS_INLINE bool probe_record(struct probed_pages *probed, uint64_t address, bool is_cie,
                                uint64_t *size) {
  uint32_t short_length;
  if (!is_readable(probed, address, sizeof short_length, is_cie))
    return false;
  __builtin_memcpy(&short_length, pointer_at(address), sizeof short_length);
  const bool is_long = short_length == UINT32_MAX;
  if (is_long && !is_readable(probed, address, 12, is_cie))
    return false;
  const uint64_t length = is_long ? load_word(address + 4) : short_length;
  *size = length == 0 ? 0 : length + (is_long ? 12 : 4);
  return length == 0 || (length <= MAX_RECORD_BYTES && is_readable(probed, address, *size, is_cie));
}

enum record_kind foreign_record_read(struct probed_pages *probed, uint64_t *at, struct code *code) {
  const uint64_t address = *at;
  uint64_t size = 0;
  if (!probe_record(probed, address, false, &size))
    return RECORD_MALFORMED;
  *at += size;
  const struct dwarf_section bytes = {.begin = pointer_at(address), .end = pointer_at(*at)};
  struct record record;
  const enum record_kind kind = dwarf_read_record(&bytes, bytes.begin, &record);
  if (kind != RECORD_FDE)
    return kind;
  uint64_t cie_size = 0;
  if (!probe_record(probed, record.cie, true, &cie_size))
    return RECORD_MALFORMED;
  const bool cie_is_first = record.cie < address;
  code->data = bytes.begin;
  code->readable_before = (uint32_t)(cie_is_first ? address - record.cie : 0);
  code->readable_after = (uint32_t)(cie_is_first ? size : record.cie + cie_size - address);
  return RECORD_FDE;
}
