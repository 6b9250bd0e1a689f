/* The records of .eh_frame (LSB, "Exception Frames") and .debug_frame (DWARF 5, 6.4.1). */
#pragma once

#include "unwind/core/dwarf/reader.h"
#include "unwind/include/uncoil/status.h"

enum record_kind { RECORD_CIE, RECORD_FDE, RECORD_TERMINATOR, RECORD_MALFORMED };

struct record {
  struct reader body; /* After the id or CIE pointer. The next record begins at its end. */
  uint64_t cie;       /* In an FDE, the target address of its CIE, which may be anywhere. */
};

/* An FDE together with what it inherits from its CIE. */
struct fde {
  struct dwarf_section section;
  const uint8_t *record, *cie_record;
  struct reader initial_instructions, instructions; /* Each runs to the end of its record. */
  uint64_t start, end;
  uint64_t lsda;
  uint64_t personality; /* Its address, or that of a slot which holds it. */
  uint64_t code_alignment, data_alignment;
  uint8_t return_column; /* As a register's number. */
  uint8_t pointer_encoding;
  bool personality_is_indirect;
  bool is_signal_frame;
  uint8_t marks; /* From mark_of_letter. */
};

/* Reads the frame of the record at `at`. The section's end counts as a terminator. */
ALWAYS_INLINE enum record_kind dwarf_read_record(const struct dwarf_section *section,
                                                 const uint8_t *at, struct record *record) {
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

/* As dwarf_parse_fde, for a caller who has filled in `fde->section`. */
uncoil_status dwarf_parse_fde_in_place(const uint8_t *at, struct fde *fde);

/* Parses the FDE at `at`, which may be null, and its CIE: UNCOIL_OK or UNCOIL_BAD_TABLE. */
static inline uncoil_status dwarf_parse_fde(const struct dwarf_section *section, const uint8_t *at,
                                            struct fde *fde) {
  fde->section = *section;
  return dwarf_parse_fde_in_place(at, fde);
}

static inline bool fde_covers(const struct fde *fde, uint64_t address) {
  return address >= fde->start && address < fde->end;
}

/* Linkers leave FDEs of no length, and zero the start of those whose code they discard. */
static inline bool fde_is_empty(const struct fde *fde) {
  return fde->start == fde->end;
}
