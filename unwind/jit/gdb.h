/* Showing built functions to GDB. All of it needs the registry's lock. */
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

/* ---- gdb.c: which functions GDB is shown, and in which objects */

bool gdb_is_enabled(void);

/* Takes the function over. It waits for its batch, or longer if memory is short. */
void gdb_add(struct gdb_function *function);

/* Frees it. GDB has forgotten it, and taken its breakpoints out of the code, on return. */
void gdb_remove(struct gdb_function *function);

/* ---- gdb_protocol.c: the list of images (GDB's manual, "JIT Compilation Interface") */

/* Shows GDB an image of a list of functions. Null if out of memory. */
struct gdb_listing *gdb_register(const struct gdb_function *functions);

/* Frees the listing too. */
void gdb_unregister(struct gdb_listing *listing);

/* After that: makes GDB take its breakpoints out of the code that it has forgotten. It does so only
   when an image arrives, and would then put old bytes back into whatever is there. */
void gdb_review_breakpoints(void);

/* Empties our list without following it, and without telling GDB. */
void gdb_abandon_listings(void);

/* ---- gdb_image.c: the ELF objects that GDB reads from our memory */

/* From store_take, or null. */
struct gdb_function *gdb_describe(const uncoil_jit_builder *builder, uint64_t start, uint64_t size);

void put_gdb_image(struct writer *out, const struct gdb_function *functions);

/* ---- source.c: a function's part of .debug_line, which is nothing if it has no lines; all of
   .debug_abbrev; and a function's part of .debug_info */

void put_line_table(struct writer *out, const struct line_description *lines, uint64_t start,
                    uint64_t size);
void put_abbreviations(struct writer *out);
void put_source_unit(struct writer *out, const struct gdb_function *function,
                     size_t line_table_offset);
