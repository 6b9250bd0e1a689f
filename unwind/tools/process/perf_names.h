/* The names that a runtime gives its generated code in /tmp/perf-PID.map. Each line is a start and
   a size in hexadecimal, and then a name. */
#pragma once

#include "unwind/tools/process/process.h"

/* Adds the well-formed lines of `text`, which it changes and which must have a zero after its
   `size` bytes, and sorts them. False if out of memory. */
bool perf_names_parse(char *text, size_t size, struct ranges *names, struct arena *arena);

/* Code is replaced without notice, so the last line that covers an address counts. */
bool perf_names_search(const struct ranges *names, uint64_t address, struct symbol *symbol);

/* The process's own file is read by the first of these calls after each refresh. */
void perf_names_load(uncoil_process *process);
bool perf_names_find(uncoil_process *process, uint64_t address, struct symbol *symbol);
