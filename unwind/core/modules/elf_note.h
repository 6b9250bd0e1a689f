/* ELF notes, in a loaded segment or a file. */
#pragma once

#include "unwind/core/base/text.h"
#include "unwind/core/dwarf/reader.h"

/* The contents of the first note in `notes` with this name and type; failed if there is none.
   The segment's alignment says nothing: mold mixes notes aligned to 4 and to 8 bytes in one, with
   zero words between them. */
static inline struct reader read_note(struct reader notes, const char *name, uint32_t type) {
  while (reader_left(&notes) != 0) {
    const uint64_t name_size = read_unsigned(&notes, 4);
    if (name_size == 0)
      continue;
    const uint64_t size = read_unsigned(&notes, 4);
    const uint64_t its_type = read_unsigned(&notes, 4);
    const struct reader its_name = read_block(&notes, name_size);
    read_block(&notes, -name_size % 4);
    const struct reader contents = read_block(&notes, size);
    if (!notes.failed && its_type == type && its_name.end[-1] == '\0' &&
        text_equal((const char *)its_name.at, name))
      return contents;
    read_block(&notes, -size % 4);
  }
  return (struct reader){.failed = true};
}
