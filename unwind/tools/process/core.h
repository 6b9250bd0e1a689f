/* A core file as a source, as Linux, GDB and Valgrind write them. */
#pragma once

#include "unwind/tools/process/process.h"

/* A core that is in memory already, and outlives the handle. */
uncoil_process *process_from_core(struct span file, const uncoil_process_options *options,
                                  uncoil_error *error);
