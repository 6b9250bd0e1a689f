#pragma once

#include "unwind/tools/elf/arena.h"

/* "SIGSEGV", or "signal 40". */
const char *signal_name(int number, struct arena *arena);
