/* LD_PRELOAD and LD_LIBRARY_PATH in this process's environment. */
#pragma once

#include "unwind/tools/elf/arena.h"

enum path_list { PRELOAD_LIST, LIBRARY_PATH_LIST };

/* The loader has no way to quote a separator. */
bool path_list_can_hold(enum path_list list, const char *item);

/* Both return false, having complained. An item is added once: last to the preloads, since what is
   there already may mean to wrap the unwinder, and first to the library path. */
bool path_list_add(struct arena *arena, enum path_list list, const char *item);
bool path_list_remove(struct arena *arena, enum path_list list, const char *item);
