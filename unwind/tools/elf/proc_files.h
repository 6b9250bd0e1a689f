/* Reading the files of /proc, without stdio or malloc. */
#pragma once

#include "unwind/tools/elf/arena.h"
#include "unwind/tools/elf/span.h"

/* The whole of DIRECTORY/NAME, followed by a zero. No bytes on failure, with errno set. */
struct span proc_read(struct arena *arena, const char *directory, const char *name);

/* Takes a number, and the character after it unless that ends the text. */
uint64_t proc_take_number(const char **text, unsigned base);
void proc_skip_field(const char **text);

struct maps_line {
  uint64_t start, end, offset, inode;
  bool is_executable;
  const char *path; /* Begins with a slash if a file is mapped. */
};

/* Takes the next line from what proc_read gave for `maps`, whose bytes it changes. */
bool proc_take_maps_line(struct span *maps, struct maps_line *line);
