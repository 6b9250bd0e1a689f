/* A process's mapped files and modules, at one time. */
#pragma once

#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/elf/object.h"

/* A mapped file: a hint to where a module begins and what its file is called, and no more. */
struct mapping {
  uint64_t offset;
  uint64_t inode; /* 0 if unknown. */
  const char *path;
  bool is_deleted;
  bool is_data; /* It is known not to be executable. */
};

/* The most that is read of a module's notes. */
enum { MAX_NOTE_BYTES = 64 * 1024 };

struct module_entry {
  uncoil_module shown;
  struct elf headers; /* The ELF and program headers alone. */
  struct span build_id;
  const struct range *mapping; /* Of its first page, or null. */
  size_t load_order;           /* How many modules were listed before it, in the loader's order. */
  int namespace;               /* Above 0 in one of dlmopen's. */
  bool is_program, is_vdso;
  bool is_unverified; /* The headers are the file's, since the memory did not have them. */
  bool is_only_code;  /* The program mapped its code, and not the rest as a loader would. */
  bool was_opened;
  struct object *object;
  const char *problems;
};

/* All that a refresh replaces. */
struct module_map {
  struct arena arena;
  /* Addresses from the auxiliary vector, or 0. */
  uint64_t program_headers, program_name, entry, interpreter, vdso;
  struct ranges mappings, modules;
  const char *problems;
  bool has_code_indexes;
  uint64_t *code_indexes;
  size_t code_index_count;
  bool has_jit_images, has_perf_names; /* Both are read when first needed. */
  struct ranges jit_images, perf_names;
  const char *perf_refusal;
};

/* For sources. The path is as the kernel shows it. False if out of memory. */
void map_set_auxiliary(struct module_map *map, struct span vector);
bool map_add_mapping(struct module_map *map, uint64_t start, uint64_t end, struct mapping mapping);

/* Null if no module holds the address. */
struct module_entry *map_module_at(const struct module_map *map, uint64_t address);
