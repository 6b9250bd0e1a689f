/* The list of libraries that ldconfig keeps for the loader. */
#pragma once

#include "unwind/tools/elf/span.h"

#define LOADER_CACHE_PATH "/etc/ld.so.cache"

/* The path of the x86-64 library of that name, or null. Builds for particular CPUs are passed over,
   and so is a cache in the format that glibc wrote before 2.32. */
const char *loader_cache_find(struct span cache, const char *name);
