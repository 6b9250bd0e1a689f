/* ELF notes, in a loaded segment or a file. */
#pragma once

#include "unwind/base/text.h"
#include "unwind/dwarf/reader.h"

/* The contents of the first note in `notes` with this name and type; failed if there is none. */
static inline struct reader read_note(struct reader notes, uint64_t alignment, const char *name,
                                      uint32_t type) {
  const uint8_t *first = notes.at;
  alignment = alignment == 8 ? 8 : 4;
  while (reader_left(&notes) != 0) {
    read_block(&notes, -(uint64_t)(notes.at - first) % alignment);
    const uint64_t name_size = read_unsigned(&notes, 4);
    const uint64_t size = read_unsigned(&notes, 4);
    const uint64_t its_type = read_unsigned(&notes, 4);
    const struct reader its_name = read_block(&notes, name_size);
    read_block(&notes, -(uint64_t)(notes.at - first) % alignment);
    const struct reader contents = read_block(&notes, size);
    if (!notes.failed && its_type == type && name_size != 0 && its_name.end[-1] == '\0' &&
        text_equal((const char *)its_name.at, name))
      return contents;
  }
  return (struct reader){.failed = true};
}
