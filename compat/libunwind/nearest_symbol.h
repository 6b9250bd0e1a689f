/* The function symbol at or before an address, whatever its size says. Signal-safe. */
#pragma once

#include "unwind/core/base/compiler.h"
#include "unwind/trace/services.h"

struct nearest_symbol {
  char *name; /* The caller's buffer, and its size. */
  size_t capacity;
  bool is_cut_short;
  uint64_t address; /* 0 until one is found. */
};

/* Looks in the file's .symtab and .dynsym, and in the file that its .gnu_debuglink names. */
bool find_nearest_symbol(const struct loaded_file *file, uint64_t address,
                         struct nearest_symbol *symbol);
