/* What a file asks of the dynamic loader: libraries, symbol versions and relocated words. */
#pragma once

#include "unwind/tools/elf/elf_dynamic.h"

/* The string of a dynamic entry such as DT_SONAME, or null. */
const char *linkage_string(const struct elf *elf, int64_t tag);

/* The next library that it asks for, or null after the last. Zero `*position` to begin. */
const char *linkage_next_needed(const struct elf *elf, size_t *position);

/* The path of the loader that it names, or null. */
const char *linkage_interpreter(const struct elf *elf);

/* A program that no loader takes part in starting. */
bool linkage_is_static(const struct elf *elf);

/* Not a program, or only by the way, as libc.so.6 is. */
bool linkage_is_library(const struct elf *elf);

struct version {
  const char *name;
  const char *library; /* From which it is needed. Null if this file defines it. */
  uint16_t number;
  bool is_weak;
};

/* A position among the versions that a file needs and defines: zero it to begin. */
struct versions {
  uint64_t library_offset, need_offset, definition_offset;
  uint16_t needs_left;
  const char *library;
  bool has_no_more_libraries, has_no_more_definitions;
};

bool linkage_next_version(const struct elf *elf, struct versions *at, struct version *version);
bool linkage_defines_version(const struct elf *elf, const char *name);

/* The version of a dynamic symbol. False if it has none. */
bool linkage_symbol_version(const struct elf *elf, size_t symbol, struct version *version);

/* Whether the file imports the name, and as which dynamic symbol. `symbol` may be null. */
bool linkage_imports(const struct elf *elf, const char *name, size_t *symbol);
bool linkage_exports(const struct elf *elf, const char *name);

/* Where a pointer leads once the file is loaded. Both are 0 for a null pointer. */
struct referent {
  const char *name; /* If the loader binds it by name. */
  uint64_t address; /* If it is in this file. */
};

/* For a function's address, which in a non-PIE program may stand for an import. */
struct referent linkage_function_at(const struct elf *elf, uint64_t address);

/* For the word at `slot`. */
struct referent linkage_pointer_at(const struct elf *elf, uint64_t slot);
