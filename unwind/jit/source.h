/* A function's name and source lines, as a DWARF 4 compilation unit of its own. One unit for a whole
   batch would claim the addresses between its functions. */
#pragma once

#include "unwind/jit/builder.h"

/* The function's part of .debug_line, which is nothing if it has no lines. */
void put_line_table(struct writer *out, const struct line_description *lines, uint64_t start,
                    uint64_t size);

/* All of .debug_abbrev. */
void put_abbreviations(struct writer *out);

struct source_unit {
  const char *name;
  uint64_t start, size;
  const uint8_t *line_table;
  size_t line_table_offset; /* In .debug_line. */
};

/* The function's part of .debug_info. */
void put_source_unit(struct writer *out, const struct source_unit *unit);
