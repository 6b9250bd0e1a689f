/* Why the drop-in might not reach a program, and what its user can do about it. */
#pragma once

#include "unwind/tools/cli/contents.h"
#include "unwind/tools/cli/inspect/libraries.h"

#define DROP_IN_NAME "libgcc_s.so.1"

/* What an item of LD_PRELOAD offers the process: no unwinder, uncoil, or another. */
enum unwinder_kind preloaded_unwinder(struct arena *arena, const char *item);

/* Each of these complains of what it finds. */

/* An LD_PRELOAD that has another unwinder in it. */
bool preload_has_rival(struct arena *arena);

/* A program that the loader gives no libraries of the user's, or none like ours. */
bool program_changes_privilege(const char *path);
bool program_is_foreign(const char *path);

/* A program that is static, or has another unwinder linked in. */
bool program_keeps_its_unwinder(const struct library *program);

/* A library that exports another unwinder, and comes before uncoil. One with a private unwinder is
   mentioned, but is no obstacle. */
bool libraries_have_rival(const struct libraries *libraries);

/* A program that the loader would refuse to start on the drop-in, for its own sake or a
   library's. */
bool program_needs_newer(const struct libraries *libraries);
