/* The records of .eh_frame (LSB, "Exception Frames") and .debug_frame (DWARF 5, 6.4.1). */
#pragma once

#include "uncoil/status.h"
#include "unwind/dwarf/reader.h"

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
  uint8_t return_column;
  uint8_t pointer_encoding;
  bool personality_is_slot;
  bool is_signal_frame;
};

/* Reads the frame of the record at `at`. The section's end counts as a terminator. */
enum record_kind dwarf_read_record(const struct dwarf_section *section, const uint8_t *at,
                                   struct record *record);

/* Parses the FDE at `at`, which may be null, and its CIE: UNCOIL_OK or UNCOIL_BAD_TABLE. */
uncoil_status dwarf_parse_fde(const struct dwarf_section *section, const uint8_t *at,
                              struct fde *fde);

static inline bool fde_covers(const struct fde *fde, uint64_t address) {
  return address >= fde->start && address < fde->end;
}

/* Linkers leave FDEs of no length, and zero the start of those whose code they discard. */
static inline bool fde_is_empty(const struct fde *fde) {
  return fde->start == fde->end;
}
