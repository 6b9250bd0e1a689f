/* From a command's name to the file that the kernel will load. */
#pragma once

#include "unwind/tools/elf/arena.h"

/* Follows PATH as execvp does, and then the #! lines of scripts. Null if there is no such command. */
const char *find_binary(struct arena *arena, const char *command);
