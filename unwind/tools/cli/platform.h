/* What the command must know of the CPU and of the C library. unwind/arch/CPU/cli/ and
   unwind/libc/NAME/cli/ define it. */
#pragma once

#include "unwind/arch/cpu.h"
#include "unwind/core/dwarf/fde.h"
#include "unwind/tools/elf/arena.h"

/* ---- The CPU */

extern const char machine_name[]; /* As the kernel spells it. */

/* For a DWARF register number. Never null. */
const char *register_name(uint64_t number);

/* Whether these are the registers that libgcc saves where it starts or resumes a throw. */
bool is_saved_like_libgcc(register_set saved);

/* ---- The C library */

#define PRELOAD_SEPARATORS ": "

/* The C library that a loader belongs to, if programs for it cannot load this uncoil; or null. */
const char *foreign_libc_of(const char *loader);

/* What LD_PRELOAD should say for `file` in `home`, the command's directory, so that a child that
   cannot load it still starts. */
const char *preload_path(struct arena *arena, const char *home, const char *file);

/* Whether a path is one that preload_path gave, here or in another installation. */
bool is_preload_path(const char *path);

struct listed_file {
  const char *name; /* By which it is asked for. */
  const char *path;
};

/* Asks `loader` what it would load for `program`, an absolute path, with `preload` as LD_PRELOAD.
   It maps the files, and runs none of them. Null if it cannot be asked. */
const char *loader_list(struct arena *arena, const char *loader, const char *program,
                        const char *preload);

/* Takes the next file from that answer, in the order of lookup. Those not found are left out. */
bool listing_take(struct arena *arena, const char **listing, struct listed_file *file);
