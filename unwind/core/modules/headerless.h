/* Finds the program's .eh_frame when no .eh_frame_hdr says where it is, as after `gcc -static`. */
#pragma once

#include "unwind/core/modules/module.h"

/* Whether `table` is the program's own .eh_frame, which a static program's start-up code
   registers. If so it is remembered, in constant time, and needs no registering. */
bool headerless_take_startup_table(const void *table);

/* The address of the first record, or 0. */
uint64_t headerless_find_frames(const struct module *program);
