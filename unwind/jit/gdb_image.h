/* The ELF objects that GDB reads from our memory. They describe code and hold none. Needs the
   registry's lock. */
#pragma once

#include "unwind/jit/builder.h"

/* All that an image says about one function. */
struct gdb_function {
  struct gdb_function *next;
  struct gdb_object *object;
  uint32_t takeovers;
  uint64_t start, size;
  const uint8_t *line_table;
  const char *name;
  uint32_t instructions_size, line_table_size;
  uint8_t parts[]; /* Call frame instructions | line table | name. */
};

/* From store_take, or null. */
struct gdb_function *gdb_describe(const uncoil_jit_builder *builder, uint64_t start, uint64_t size);

/* An image of a list of functions. */
void put_gdb_image(struct writer *out, const struct gdb_function *functions);

/* From source.c: a function's part of .debug_line, which is nothing if it has no lines; all of
   .debug_abbrev; and a function's part of .debug_info. */
void put_line_table(struct writer *out, const struct line_description *lines, uint64_t start,
                    uint64_t size);
void put_abbreviations(struct writer *out);
void put_source_unit(struct writer *out, const struct gdb_function *function,
                     size_t line_table_offset);
