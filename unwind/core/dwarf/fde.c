#include "unwind/core/dwarf/fde.h"

#include "unwind/include/uncoil/trace.h"

/* What a CIE says about the layout of its FDEs. */
struct fde_layout {
  bool has_augmentation_data;
  uint8_t lsda_encoding;
};

ALWAYS_INLINE void read_personality(struct reader *data, struct fde *fde) {
  const uint8_t encoding = read_byte(data);
  if (encoding != DW_EH_PE_omit)
    fde->personality = read_encoded_address(data, encoding, &fde->section, 0);
  fde->personality_is_slot = fde->personality != 0 && (encoding & DW_EH_PE_indirect) != 0;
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
    } else {
      return false;
    }
  }
  return true;
}

static bool parse_cie_body(const uint8_t *at, const uint8_t *end, struct fde *fde,
                           struct fde_layout *layout) {
  struct reader *body = &(struct reader){at, end, false};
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

ALWAYS_INLINE bool parse_cie(struct fde *fde, struct fde_layout *layout) {
  struct record record;
  if (dwarf_read_record(&fde->section, fde->cie_record, &record) != RECORD_CIE)
    return false;
  return parse_cie_body(record.body.at, record.body.end, fde, layout);
}

ALWAYS_INLINE void set_end(struct fde *fde, uint64_t size) {
  fde->end = fde->start == 0 ? 0 : fde->start + size;
}

NOINLINE uncoil_status dwarf_parse_any_fde(const uint8_t *at, struct fde *fde) {
  const struct dwarf_section *section = &fde->section;
  struct record record;
  if (at == NULL || dwarf_read_record(section, at, &record) != RECORD_FDE)
    return UNCOIL_BAD_TABLE;
  fde->record = at;
  fde->has_usual_cie = false;
  fde->cie_record = section_at(section, record.cie);
  struct fde_layout layout;
  if (fde->cie_record == NULL || !parse_cie(fde, &layout))
    return UNCOIL_BAD_TABLE;

  struct reader *body = &record.body;
  fde->start = read_encoded_pointer(body, fde->pointer_encoding, section, 0);
  const uint64_t size = read_encoded_number(body, fde->pointer_encoding);
  set_end(fde, size);

  struct reader data = layout.has_augmentation_data ? read_block(body, read_uleb128(body)) : *body;
  fde->lsda = 0;
  if (layout.lsda_encoding != DW_EH_PE_omit)
    fde->lsda = read_encoded_pointer(&data, layout.lsda_encoding, section, fde->start);
  if (!layout.has_augmentation_data)
    *body = data;
  fde->instructions = *body;
  return body->failed || data.failed || fde->end < fde->start ? UNCOIL_BAD_TABLE : UNCOIL_OK;
}

/* ---- The two CIEs that compilers, assemblers and JITs nearly always write, taken a word at a time.
   Both have version 1, alignments of 1 and -8, and the return address in column 16, at %rsp. */

enum {
  PLAIN_CIE_BYTES = 24,
  PERSONALITY_CIE_BYTES = 32,
  RELATIVE = DW_EH_PE_pcrel | DW_EH_PE_sdata4
};

ALWAYS_INLINE uint64_t word_at(const void *bytes) {
  return load_word(address_of(bytes));
}

/* A 32-bit pointer, which is absolute in a program that is not position-independent. */
ALWAYS_INLINE uint64_t short_pointer(const struct dwarf_section *section, const uint8_t *at,
                                     bool is_relative) {
  uint32_t stored;
  __builtin_memcpy(&stored, at, sizeof stored);
  if (stored == 0)
    return 0;
  return is_relative ? section_address(section, at) + sign_extend(stored, 32)
                     : section->load_bias + stored;
}

/* Gives its size, or 0 for any other CIE. `room` is what the section has from `cie` on. */
ALWAYS_INLINE uint64_t parse_usual_cie(const uint8_t *cie, uint64_t room, struct fde *fde) {
  /* The encoding of an FDE's pointers comes first, and padding last. */
  const uint64_t program = word_at("\0\x0c\x07\x08\x90\x01\0\0") >> 8;
  const uint64_t size = room < PLAIN_CIE_BYTES ? 0 : word_at(cie) + 4; /* With an id of 0. */
  if (size == PLAIN_CIE_BYTES && word_at(cie + 8) == word_at("\1zR\0\1\x78\x10\1")) {
    fde->personality = 0;
    fde->personality_is_slot = false;
  } else if (size == PERSONALITY_CIE_BYTES && room >= size &&
             word_at(cie + 8) == word_at("\1zPLR\0\1\x78") && cie[16] == UNCOIL_RIP &&
             cie[17] == 7 &&
             (cie[18] == (DW_EH_PE_indirect | RELATIVE) || cie[18] == DW_EH_PE_udata4) &&
             cie[23] == cie[18] % DW_EH_PE_indirect) {
    fde->personality = short_pointer(&fde->section, cie + 19, cie[23] == RELATIVE);
    fde->personality_is_slot = fde->personality != 0 && cie[23] == RELATIVE;
  } else {
    return 0;
  }
  fde->pointer_encoding = cie[size - 8];
  fde->initial_instructions = (struct reader){cie + size - 7, cie + size, false};
  return word_at(cie + size - 8) >> 8 == program ? size : 0;
}

/* What dwarf_parse_any_fde would make of an FDE that has such a CIE. False for any other. */
ALWAYS_INLINE bool parse_usual_fde(const uint8_t *at, struct fde *fde) {
  const struct dwarf_section *section = &fde->section;
  struct reader rest = reader_at(section, at);
  const uint64_t length = read_unsigned(&rest, 4);
  struct reader body = read_block(&rest, length);
  const uint64_t here = section_address(section, body.at);
  const uint64_t distance = read_signed(&body, 4);
  const uint8_t *cie = section_at(section, here - distance);
  if (body.failed || distance == 0 || cie == NULL || section->is_debug_frame ||
      length == UINT32_MAX)
    return false;
  const uint64_t cie_size = parse_usual_cie(cie, (uint64_t)(section->end - cie), fde);
  if (cie_size == 0 ||
      (fde->pointer_encoding != RELATIVE && fde->pointer_encoding != DW_EH_PE_absptr))
    return false;
  const bool is_relative = fde->pointer_encoding == RELATIVE;
  const uint64_t lsda_size = cie_size == PERSONALITY_CIE_BYTES ? 4 : 0;
  const uint64_t range_size = is_relative ? 2 * 4 : 2 * 8;
  if (reader_left(&body) < range_size + 1 + lsda_size || body.at[range_size] != lsda_size)
    return false;
  fde->start = read_encoded_pointer(&body, is_relative ? RELATIVE : DW_EH_PE_absptr, section, 0);
  const uint64_t size = is_relative ? read_signed(&body, 4) : read_unsigned(&body, 8);
  set_end(fde, size);
  fde->lsda = lsda_size == 0 ? 0 : short_pointer(section, body.at + 1, cie[23] == RELATIVE);
  fde->instructions = (struct reader){body.at + 1 + lsda_size, body.end, false};
  fde->record = at;
  fde->cie_record = cie;
  fde->code_alignment = 1;
  fde->data_alignment = -sizeof(uint64_t);
  fde->return_column = UNCOIL_RIP;
  fde->is_signal_frame = false;
  fde->has_usual_cie = true;
  return fde->end >= fde->start;
}

uncoil_status dwarf_parse_fde_in_place(const uint8_t *at, struct fde *fde) {
  return LIKELY(parse_usual_fde(at, fde)) ? UNCOIL_OK : dwarf_parse_any_fde(at, fde);
}
