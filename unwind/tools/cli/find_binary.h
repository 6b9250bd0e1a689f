/* From a command's name to its file. */
#pragma once

#include "unwind/tools/elf/arena.h"

/* Follows PATH as execvp does, and then the #! lines of scripts. Null if there is no such command. */
const char *find_binary(struct arena *arena, const char *command);

/* The real path of the uncoil command itself, or null with errno set. */
const char *find_self(struct arena *arena);

/* The path must have a slash. */
const char *directory_of(struct arena *arena, const char *path);
