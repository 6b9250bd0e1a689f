#include "unwind/dwarf/fde.h"

#include "uncoil/trace.h"

ALWAYS_INLINE enum record_kind read_record(const struct dwarf_section *section, const uint8_t *at,
                                           struct record *record) {
  if (at == section->end)
    return RECORD_TERMINATOR;
  struct reader reader = reader_at(section, at);
  uint64_t length = read_unsigned(&reader, 4);
  const bool is_long = length == UINT32_MAX;
  if (is_long)
    length = read_unsigned(&reader, 8);
  if (length == 0)
    return reader.failed ? RECORD_MALFORMED : RECORD_TERMINATOR;

  record->body = read_block(&reader, length);
  bool is_cie;
  if (section->is_debug_frame) {
    const uint64_t id = is_long ? read_unsigned(&record->body, 8) : read_unsigned(&record->body, 4);
    is_cie = id == (is_long ? UINT64_MAX : UINT32_MAX);
    record->cie = section_address(section, section->begin) + id;
  } else {
    /* Four bytes even after a 64-bit length, and signed: a JIT may put the CIE last. */
    const uint64_t here = section_address(section, record->body.at);
    const uint64_t id = read_signed(&record->body, 4);
    is_cie = id == 0;
    record->cie = here - id;
  }
  if (record->body.failed)
    return RECORD_MALFORMED;
  return is_cie ? RECORD_CIE : RECORD_FDE;
}

enum record_kind dwarf_read_record(const struct dwarf_section *section, const uint8_t *at,
                                   struct record *record) {
  return read_record(section, at, record);
}

/* What a CIE says about the layout of its FDEs. */
struct fde_layout {
  bool has_augmentation_data;
  uint8_t lsda_encoding;
};

/* Returns false at a letter that it does not know. */
ALWAYS_INLINE bool read_augmentation(const uint8_t *letters, struct reader *data, struct fde *fde,
                                     struct fde_layout *layout) {
  for (; *letters != '\0'; letters++) {
    if (*letters == 'R') {
      fde->pointer_encoding = read_byte(data);
    } else if (*letters == 'L') {
      layout->lsda_encoding = read_byte(data);
    } else if (*letters == 'S') {
      fde->is_signal_frame = true;
    } else if (*letters == 'P') {
      const uint8_t encoding = read_byte(data);
      if (encoding != DW_EH_PE_omit)
        fde->personality = read_encoded_address(data, encoding, &fde->section, 0);
      fde->personality_is_slot = fde->personality != 0 && (encoding & DW_EH_PE_indirect) != 0;
    } else {
      return false;
    }
  }
  return true;
}

static bool parse_cie(struct fde *fde, struct fde_layout *layout) {
  struct record record;
  if (read_record(&fde->section, fde->cie_record, &record) != RECORD_CIE)
    return false;
  struct reader *body = &record.body;
  const uint8_t version = read_byte(body);
  const uint8_t *letters = body->at;
  while (read_byte(body) != '\0')
    continue;
  if (body->failed || (version != 1 && version != 3 && version != 4))
    return false;
  if (letters[0] == 'e' && letters[1] == 'h') { /* GCC 2's pointer to its exception table. */
    read_unsigned(body, 8);
    letters += 2;
  }
  if (version == 4) {
    const uint8_t address_size = read_byte(body);
    const uint8_t segment_size = read_byte(body);
    if (address_size != sizeof(uint64_t) || segment_size != 0)
      return false;
  }
  fde->code_alignment = read_uleb128(body);
  fde->data_alignment = read_sleb128(body);
  const uint64_t return_column = version == 1 ? read_byte(body) : read_uleb128(body);
  fde->return_column = (uint8_t)return_column;

  fde->personality = 0;
  fde->personality_is_slot = fde->is_signal_frame = false;
  fde->pointer_encoding = DW_EH_PE_absptr;
  *layout = (struct fde_layout){letters[0] == 'z', DW_EH_PE_omit};
  if (layout->has_augmentation_data) {
    /* The length lets us pass over what an unknown letter brings. */
    struct reader data = read_block(body, read_uleb128(body));
    read_augmentation(letters + 1, &data, fde, layout);
    if (data.failed)
      return false;
  } else if (!read_augmentation(letters, body, fde, layout)) {
    return false;
  }
  fde->initial_instructions = *body;
  return !body->failed && return_column < UNCOIL_REGISTER_COUNT;
}

uncoil_status dwarf_parse_fde(const struct dwarf_section *section, const uint8_t *at,
                              struct fde *fde) {
  struct record record;
  if (at == NULL || read_record(section, at, &record) != RECORD_FDE)
    return UNCOIL_BAD_TABLE;
  fde->section = *section;
  fde->record = at;
  fde->cie_record = section_at(section, record.cie);
  struct fde_layout layout;
  if (fde->cie_record == NULL || !parse_cie(fde, &layout))
    return UNCOIL_BAD_TABLE;

  struct reader *body = &record.body;
  fde->start = read_encoded_pointer(body, fde->pointer_encoding, section, 0);
  const uint64_t size = read_encoded_number(body, fde->pointer_encoding);
  fde->end = fde->start == 0 ? 0 : fde->start + size;

  struct reader data = layout.has_augmentation_data ? read_block(body, read_uleb128(body)) : *body;
  fde->lsda = 0;
  if (layout.lsda_encoding != DW_EH_PE_omit)
    fde->lsda = read_encoded_pointer(&data, layout.lsda_encoding, section, fde->start);
  if (!layout.has_augmentation_data)
    *body = data;
  fde->instructions = *body;
  return body->failed || data.failed || fde->end < fde->start ? UNCOIL_BAD_TABLE : UNCOIL_OK;
}
