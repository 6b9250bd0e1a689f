/* Reads of a process's memory whose length is not known beforehand. */
#pragma once

#include "unwind/tools/process/process.h"

/* A copy of at most `limit` bytes of a string, or null if it cannot be read. */
const char *process_read_string(uncoil_process *process, struct arena *arena, uint64_t address,
                                size_t limit);

/* Returns how many bytes could be read. */
uint64_t process_read_pages(uncoil_process *process, uint64_t address, uint8_t *out, uint64_t size);
