/* From an object's address to its source, by the .debug_info of the object or of its debug file. */
#pragma once

#include "unwind/include/uncoil/lines.h"
#include "unwind/tools/elf/object.h"

/* The files that libdw has open. It refers to no object, so objects may be closed first. Empty
   when zeroed. */
struct line_reader {
  struct arena arena;
  struct debug_info *files;
  struct arena answer; /* Holds the result of the last call. */
  /* An address may have the lines of statements that need no code, and then its instruction's. GDB
     shows the last statement's; this asks for the instruction's. */
  bool wants_exact_lines;
};

/* Opens the system's libdw. Returns null, or a sentence that names the missing package. */
const char *libdw_load(void);

/* libdw_load must have succeeded. `paths` are where the object's own file may be opened. The result
   is as for uncoil_lines_find, and problems are added to the object's. */
const uncoil_source_place *line_reader_find(struct line_reader *reader, struct object *object,
                                            const char *const *paths, size_t path_count,
                                            uint64_t address);
void line_reader_close(struct line_reader *reader);
