#include "unwind/core/dwarf/fde.h"

#include "unwind/arch/cpu.h"

/* What a CIE says about the layout of its FDEs. */
struct fde_layout {
  bool has_augmentation_data;
  uint8_t lsda_encoding;
};

ALWAYS_INLINE void read_personality(struct reader *data, struct fde *fde) {
  const uint8_t encoding = read_byte(data);
  if (encoding != DW_EH_PE_omit)
    fde->personality = read_encoded_address(data, encoding, &fde->section, 0);
  fde->personality_is_indirect = encoding >= DW_EH_PE_indirect && fde->personality != 0;
}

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
      read_personality(data, fde);
    } else if (mark_of_letter(*letters) != 0) {
      fde->marks |= mark_of_letter(*letters);
    } else {
      return false;
    }
  }
  return true;
}

ALWAYS_INLINE bool parse_cie(struct fde *fde, struct fde_layout *layout) {
  struct record record;
  if (dwarf_read_record(&fde->section, fde->cie_record, &record) != RECORD_CIE)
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
  const uint64_t return_column =
      register_of_column(version == 1 ? read_byte(body) : read_uleb128(body));
  fde->return_column = (uint8_t)return_column;

  fde->personality = 0;
  fde->personality_is_indirect = fde->is_signal_frame = false;
  fde->pointer_encoding = DW_EH_PE_absptr;
  fde->marks = 0;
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

uncoil_status dwarf_parse_fde_in_place(const uint8_t *at, struct fde *fde) {
  const struct dwarf_section *section = &fde->section;
  struct record record;
  if (at == NULL || dwarf_read_record(section, at, &record) != RECORD_FDE)
    return UNCOIL_BAD_TABLE;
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
