#include "personality/lsda/lsda.h"

bool lsda_read_header(const struct dwarf_section *section, uint64_t address,
                      uint64_t function_start, struct lsda *lsda) {
  struct reader reader = reader_at(section, section_at(section, address));
  lsda->function_start = lsda->landing_pad_base = function_start;
  const uint8_t base_encoding = read_byte(&reader);
  if (base_encoding != DW_EH_PE_omit)
    lsda->landing_pad_base = read_encoded_pointer(&reader, base_encoding, section, function_start);
  lsda->type_encoding = read_byte(&reader);
  const uint64_t types_offset = lsda->type_encoding == DW_EH_PE_omit ? 0 : read_uleb128(&reader);
  lsda->types_end = section_address(section, reader.at) + types_offset;
  lsda->call_site_encoding = read_byte(&reader);
  lsda->call_sites_size = read_uleb128(&reader);
  lsda->call_sites = section_address(section, reader.at);
  return !reader.failed;
}

/* These are offsets, whatever their encoding calls them. */
static NOINLINE uint64_t read_any_offset(struct reader *table, uint8_t encoding,
                                         const struct dwarf_section *section) {
  struct dwarf_section unrelocated = *section;
  unrelocated.load_bias = 0;
  return read_encoded_pointer(table, encoding, &unrelocated, 0);
}

ALWAYS_INLINE uint64_t read_offset(struct reader *table, uint8_t encoding,
                                   const struct dwarf_section *section) {
  if (LIKELY(encoding == DW_EH_PE_uleb128))
    return read_uleb128(table);
  struct reader copy = {table->at, table->end, false};
  const uint64_t offset = read_any_offset(&copy, encoding, section);
  reader_catch_up(table, &copy);
  return offset;
}

/* A LEB128 of up to three bytes, where those are known to be there. */
ALWAYS_INLINE bool take_short_number(const uint8_t **at, uint64_t *number) {
  const uint8_t *bytes = *at;
  *number = bytes[0];
  if (bytes[0] < 0x80)
    return *at += 1, true;
  *number += ((uint64_t)bytes[1] - 1) << 7;
  if (bytes[1] < 0x80)
    return *at += 2, true;
  *number += ((uint64_t)bytes[2] - 1) << 14;
  return *at += 3, bytes[2] < 0x80;
}

/* Passes call sites that end at or before `offset`. A large function has thousands. */
static void skip_short_call_sites(struct reader *table, uint64_t offset) {
  enum { LONGEST = 4 * 3 };
  for (const uint8_t *at = table->at; table->end - at >= LONGEST; table->at = at) {
    uint64_t start, length, unwanted;
    if (!take_short_number(&at, &start) || !take_short_number(&at, &length) ||
        start + length > offset || !take_short_number(&at, &unwanted) ||
        !take_short_number(&at, &unwanted))
      return;
  }
}

uncoil_status lsda_find_call_site(const struct dwarf_section *section, const struct lsda *lsda,
                                  uint64_t address, struct call_site *found) {
  if (lsda->call_sites_size == 0)
    return UNCOIL_NO_TABLE;
  struct reader rest = reader_at(section, section_at(section, lsda->call_sites));
  struct reader table = read_block(&rest, lsda->call_sites_size);
  const uint8_t encoding = lsda->call_site_encoding;
  if (encoding == DW_EH_PE_uleb128 && address >= lsda->function_start)
    skip_short_call_sites(&table, address - lsda->function_start);
  while (reader_left(&table) != 0) {
    found->start = lsda->function_start + read_offset(&table, encoding, section);
    found->end = found->start + read_offset(&table, encoding, section);
    const uint64_t pad = read_offset(&table, encoding, section);
    found->landing_pad = pad == 0 ? 0 : lsda->landing_pad_base + pad;
    found->action = read_uleb128(&table);
    if (table.failed || address < found->start) /* They are sorted. */
      break;
    if (address < found->end)
      return UNCOIL_OK;
  }
  return table.failed ? UNCOIL_BAD_LSDA : UNCOIL_NO_TABLE;
}
