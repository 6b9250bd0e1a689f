/* What this process, another one and a core have in common. Each is a `struct source`, which gives
   memory, mapped files and the auxiliary vector; everything else is worked out from those. */
#pragma once

#include "unwind/arch/tools.h"
#include "unwind/tools/process/module_map.h"
#include "unwind/tools/process/process_error.h"

struct source {
  /* Exactly what the process holds, with no help from files. */
  bool (*read)(void *process, uint64_t address, void *out, size_t size);
  /* Fills in the auxiliary vector and the mappings. */
  bool (*survey)(uncoil_process *process, struct module_map *map, uncoil_error *error);
  void (*close)(uncoil_process *process); /* May be null. */
};

/* Who a process is, as it sees itself. */
struct identity {
  int pid; /* 0 if unknown. */
  uint32_t real_user, effective_user;
  int64_t started; /* In seconds of the epoch, or 0 if unknown. */
};

struct uncoil_process {
  struct arena arena;
  const struct source *source;
  void *state; /* The source's. */
  struct search_paths paths;
  const char *executable, *sysroot;
  const char *proc_directory; /* Null for a core. */
  struct identity recorded;   /* In a core. */
  const char *problems;
  struct module_map map;
  uncoil_thread *threads;
  size_t thread_count;
  uncoil_target target;
  uncoil_location location;
  uint8_t go_records[GO_RECORDS_BYTES];
  struct arena report, code_name, code_records; /* Each holds the result of the last call. */
};

/* A source makes a handle, sets up its state, and passes it to process_finish with whether that
   worked. Both return null on failure, and leave nothing allocated. */
uncoil_process *process_begin(const struct source *source, size_t state_size,
                              const uncoil_process_options *options, uncoil_error *error);
uncoil_process *process_finish(uncoil_process *process, bool is_ready, uncoil_error *error);

/* Gives a thread its registers, or says that it runs only in the kernel. False if they cannot be read. */
bool thread_set_registers(uncoil_thread *thread, const struct register_sets *sets);

static inline bool process_read(uncoil_process *process, uint64_t address, void *out, size_t size) {
  return process->source->read(process, address, out, size);
}
