/* An object's names, by address. A name is given only where the symbol really extends: in a
   stripped library, the nearest one is usually some other function. */
#pragma once

#include "unwind/core/base/compiler.h"

struct object;

struct symbol {
  const char *name; /* Mangled, and without a version. */
  uint64_t start;
};

/* The function or variable that holds the address, by .symtab, .dynsym, the debug file and Go's
   table of functions. */
bool object_find_symbol(struct object *object, uint64_t address, struct symbol *symbol);
void object_load_symbols(struct object *object);

/* Null if no section holds the address. */
const char *object_section_name(struct object *object, uint64_t address);
