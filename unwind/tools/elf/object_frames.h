/* An object's unwind tables. */
#pragma once

#include "unwind/core/dwarf/search.h"

struct object;

struct frame_table {
  bool is_loaded, is_malformed;
  struct dwarf_section section;
  struct fde_table table;
};

/* Tries .eh_frame, and then the .debug_frame of either file: see fde->section.is_debug_frame.
   UNCOIL_OK, UNCOIL_NO_TABLE or UNCOIL_BAD_TABLE. */
uncoil_status object_find_fde(struct object *object, uint64_t address, struct fde *fde);
void object_load_frames(struct object *object);

/* The records of .eh_frame, in the file's order. They may lack a terminator, so they end with the
   section or after `count` FDEs, whichever comes first. */
struct eh_frame {
  struct dwarf_section section;
  const uint8_t *first; /* Null if there are none. */
  uint64_t count;
};

struct eh_frame object_eh_frame(const struct object *object);

/* The loaded segment that holds an address, ready for the DWARF and LSDA readers. */
bool object_segment_at(const struct object *object, uint64_t address,
                       struct dwarf_section *segment);
