/* What this process, another one and a core have in common. Each is a `struct source`, which gives
   memory, mapped files and the auxiliary vector; everything else is worked out from those. */
#pragma once

#include <sys/user.h>

#include "uncoil/inspect.h"
#include "unwind/tools/elf/object.h"

/* A mapped file: a hint to where a module begins and what its file is called, and no more. */
struct mapping {
  uint64_t offset;
  uint64_t inode; /* 0 if unknown. */
  const char *path;
  bool is_deleted;
};

/* The most that is read of a module's notes. */
enum { MAX_NOTE_BYTES = 64 * 1024 };

struct module_entry {
  uncoil_module shown;
  struct elf headers; /* The ELF and program headers alone. */
  struct span build_id;
  const struct range *mapping; /* Of its first page, or null. */
  bool is_program, is_vdso;
  bool is_unverified; /* The headers are the file's, since the memory did not have them. */
  bool was_opened;
  struct object *object;
  const char *problems;
};

/* All that a refresh replaces. */
struct module_map {
  struct arena arena;
  uint64_t program_headers, entry, interpreter, vdso; /* From the auxiliary vector. */
  const char *program_name;                           /* For want of a mapping. May be null. */
  struct ranges mappings, modules;
  const char *problems;
  bool has_code_indexes;
  uint64_t *code_indexes;
  size_t code_index_count;
};

struct source {
  /* Exactly what the process holds, with no help from files. */
  bool (*read)(void *process, uint64_t address, void *out, size_t size);
  /* Fills in the auxiliary vector and the mappings. */
  bool (*survey)(uncoil_process *process, struct module_map *map, uncoil_error *error);
  void (*close)(uncoil_process *process); /* May be null. */
};

struct uncoil_process {
  struct arena arena;
  const struct source *source;
  void *state; /* The source's. */
  struct search_paths paths;
  const char *executable, *sysroot;
  const char *proc_directory; /* Null for a core. */
  const char *problems;
  struct module_map map;
  uncoil_thread *threads;
  size_t thread_count;
  uncoil_target target;
  uncoil_location location;
  struct arena report, code_name, code_records; /* Each holds the result of the last call. */
};

/* Fills in `error` unless it is null, and returns false. */
bool report_error(uncoil_error *error, int number, const char *format, ...) FORMATS(3);

/* A source makes a handle, sets up its state, and passes it to process_finish with whether that
   worked. Both return null on failure, and leave nothing allocated. */
uncoil_process *process_begin(const struct source *source, size_t state_size,
                              const uncoil_process_options *options, uncoil_error *error);
uncoil_process *process_finish(uncoil_process *process, bool is_ready, uncoil_error *error);

/* A core that is in memory already, and outlives the handle. */
uncoil_process *process_from_core(struct span file, const uncoil_process_options *options,
                                  uncoil_error *error);

static inline bool process_read(uncoil_process *process, uint64_t address, void *out, size_t size) {
  return process->source->read(process, address, out, size);
}

/* The same, but takes the code and constants that a core leaves out from the modules' files. */
bool process_read_or_files(void *process, uint64_t address, void *out, size_t size);

/* A copy of at most `limit` bytes of a string, or null if it cannot be read. */
const char *process_read_string(uncoil_process *process, struct arena *arena, uint64_t address,
                                size_t limit);

uncoil_registers registers_from_kernel(const struct user_regs_struct *saved);

/* For sources. The path is `length` bytes, as the kernel shows it. False if out of memory. */
void map_set_auxiliary(struct module_map *map, struct span vector);
bool map_add_mapping(struct module_map *map, uint64_t start, uint64_t end, struct mapping mapping,
                     size_t length);

/* Finds the modules of a surveyed map. False if out of memory. */
bool map_find_modules(uncoil_process *process, struct module_map *map);

/* Reads the headers of a module that may begin at `address`, into a zeroed entry whose path and
   flags are set. False if there is none. */
bool module_read_headers(uncoil_process *process, struct module_map *map, uint64_t address,
                         struct module_entry *module);

/* A note in a module's memory, copied into the arena. */
bool module_find_note(const struct module_entry *module, const struct memory *memory,
                      struct arena *arena, const char *name, uint32_t type, struct elf_note *note);

/* Where a module's file may be, the likeliest first. Returns how many. */
enum { MAX_MODULE_PATHS = 6 };
size_t module_paths(const uncoil_process *process, const struct module_entry *module,
                    struct arena *arena, const char *paths[MAX_MODULE_PATHS]);

/* The module's file if that is the one that was loaded, or else a copy of its memory, or null. */
struct object *module_object(uncoil_process *process, struct module_map *map,
                             struct module_entry *module);
