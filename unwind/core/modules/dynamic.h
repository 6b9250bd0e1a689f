/* A loaded module's dynamic section and dynamic symbols. */
#pragma once

#include "unwind/core/modules/module.h"

struct dynamic {
  const Elf64_Dyn *items; /* Null in a module that has none. */
  uint64_t bias;
};

struct dynamic dynamic_of(const struct module *module);

/* The value that goes with a tag, or 0; and what it points to, for a tag of an address. */
uint64_t dynamic_number(struct dynamic dynamic, int64_t tag);
const void *dynamic_pointer(struct dynamic dynamic, int64_t tag);

/* Empty if the module has none. */
const char *dynamic_soname(struct dynamic dynamic);

/* The symbol of that name, or null. One that is undefined but has a value is a PLT stub. */
const Elf64_Sym *dynamic_symbol(struct dynamic dynamic, const char *name);

/* Where the module itself defines that name, or 0. */
static inline uint64_t dynamic_definition(struct dynamic dynamic, const char *name) {
  const Elf64_Sym *symbol = dynamic_symbol(dynamic, name);
  return symbol != NULL && symbol->st_shndx != SHN_UNDEF ? dynamic.bias + symbol->st_value : 0;
}
