/* One executable or library, with its separate debug file: from an address to its section, function
   and FDE. Addresses are the file's own, before any load bias. Each table is read when first
   needed, and an object is for one thread at a time. */
#pragma once

#include "unwind/core/dwarf/search.h"
#include "unwind/tools/elf/elf_file.h"
#include "unwind/tools/elf/ranges.h"

/* Where to look for files. Either may be null. The strings must outlive the object. */
struct search_paths {
  const char *debug_directories; /* Separated by colons; /usr/lib/debug by default. */
  const char *root;              /* Tried in front of every absolute path first. */
};

/* Adds a line to `*problems` for each debug directory that was asked for and cannot be searched. */
void check_debug_directories(const struct search_paths *paths, struct arena *arena,
                             const char **problems);

struct frame_table {
  bool is_loaded, is_malformed;
  struct dwarf_section section;
  struct fde_table table;
};

struct object {
  struct arena arena;
  struct search_paths paths;
  const char *path;     /* Null if there is no directory in which to look for a debuglink. */
  struct span mapping;  /* What to unmap on closing. */
  struct span build_id; /* Empty if it has none. */
  struct elf elf;
  struct memory memory; /* Reads the loaded segments. */
  const char *problems; /* Lines on what has been refused or unreadable so far, or null. */

  struct {
    bool was_sought;
    const char *path; /* Null if there is none. */
    struct elf elf;
    uint64_t shift; /* An address in the object, less the same one in the debug file. */
  } debug;

  bool has_symbols;
  struct ranges symbols;
  struct frame_table eh_frame, debug_frame, separate_debug_frame;
};

/* Both return null on failure, and set `*error` to a phrase in static storage. `paths` may be null.
   An object made from bytes borrows them. */
struct object *object_open(const char *path, const struct search_paths *paths, const char **error);
struct object *object_from_bytes(struct span file, const struct search_paths *paths,
                                 const char **error);
void object_close(struct object *object);

/* Reads every table now, so that no later call opens a file or takes memory. */
void object_load(struct object *object);

/* The separate debug file, found by build id or debuglink and checked, or null. */
const struct elf *object_debug_file(struct object *object);

/* Null if no section holds the address. */
const char *object_section_name(struct object *object, uint64_t address);

struct symbol {
  const char *name; /* Mangled, and without a version. */
  uint64_t start;
};

/* The function or variable that holds the address, by .symtab, .dynsym and the debug file. */
bool object_find_symbol(struct object *object, uint64_t address, struct symbol *symbol);
void object_load_symbols(struct object *object);

/* Parts of that loading. Both return false if out of memory. */
bool object_add_symbol(struct object *object, uint64_t start, uint64_t size, const char *text,
                       unsigned binding);
bool object_add_stubs(struct object *object);

/* Tries .eh_frame, and then the .debug_frame of either file: see fde->section.is_debug_frame.
   UNCOIL_OK, UNCOIL_NO_TABLE or UNCOIL_BAD_TABLE. */
uncoil_status object_find_fde(struct object *object, uint64_t address, struct fde *fde);
void object_load_frames(struct object *object);

/* The loaded segment that holds an address, ready for the DWARF and LSDA readers. */
bool object_segment_at(const struct object *object, uint64_t address,
                       struct dwarf_section *segment);

/* A build id in hexadecimal. */
const char *build_id_text(struct arena *arena, struct span build_id);
