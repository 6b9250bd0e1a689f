/* The table of functions that Go's runtime walks its own stacks by, "pclntab", as Go has written it
   since 1.18. Stripping leaves it. It is read in place, and what is malformed is simply absent. */
#pragma once

#include "unwind/tools/elf/elf_file.h"

struct go_table {
  uint64_t function_count; /* 0 if the file has no such table. */
  uint64_t text;           /* What the functions' addresses are relative to. */
  struct span names, programs, functions;
  size_t flags_offset; /* In a function's record. */
  size_t instruction_size;
};

struct go_table go_table_of(const struct elf *elf);

struct go_function {
  const char *name;
  uint64_t start;
  uint64_t
      frame_size; /* At the address asked for: from the stack pointer up to the return address. */
  bool switches_stack; /* It sets that pointer in ways that `frame_size` leaves out. */
};

/* False in the padding between functions too. */
bool go_find_function(const struct go_table *table, uint64_t address, struct go_function *function);
