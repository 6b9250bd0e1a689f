/* Whether a library of uncoil's can stand in for another without taking a symbol away. */
#pragma once

#include "unwind/tools/cli/inspect/libraries.h"

#define LIBUNWIND_NAME "libunwind.so.8"

/* Whether `libgcc` exports something, under one of GCC's versions, that the drop-in does not. */
bool libgcc_is_newer(const struct elf *libgcc, const struct elf *drop_in);

/* Whether any of them asks for libunwind.so.8, which need not be installed. */
bool libraries_need_libunwind(const struct libraries *libraries);

/* Why `ours` cannot serve them as libunwind.so.8, or null if it can. `unwinder` is the uncoil that
   will be loaded beside it. */
const char *why_libunwind_must_stay(struct arena *arena, const struct libraries *libraries,
                                    const struct elf *ours, const struct elf *unwinder);
