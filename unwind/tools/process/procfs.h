/* What /proc says of a process and its threads. */
#pragma once

#include "unwind/tools/elf/proc_files.h"
#include "unwind/tools/process/process.h"

/* Adds the files in DIRECTORY/maps. False on failure, with errno set. */
bool proc_read_mappings(const char *directory, struct module_map *map);

struct id_list {
  int *ids;
  size_t count;
};

/* A process's threads. False on failure, with errno set. */
bool proc_list_threads(struct arena *arena, int pid, struct id_list *threads);

struct thread_status {
  char state; /* As ps shows it. */
  bool has_exited;
  int process, tracer;
};

/* A thread that cannot be found has exited. */
struct thread_status proc_thread_status(int id);

struct identity proc_identity(const char *directory);

/* The stack pointer and program counter of a thread that is asleep in the kernel, or no registers. */
uncoil_registers proc_sleeping_registers(int id);

/* Without its newline, or null. */
const char *proc_thread_name(struct arena *arena, int id);
