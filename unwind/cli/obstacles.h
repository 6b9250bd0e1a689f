/* Why the drop-in might not reach a program, and what its user can do about it. */
#pragma once

#include "unwind/cli/libraries.h"

#define DROP_IN_NAME "libgcc_s.so.1"

/* Each of these complains of what it finds. */

/* An LD_PRELOAD, which may be null, that has another unwinder in it. */
bool preload_has_rival(const char *preload);

/* A program that the loader gives no libraries of the user's, or none like ours. */
bool program_changes_privilege(const char *path);
bool program_is_foreign(const char *path);

/* A program that is static, or has another unwinder linked in. */
bool program_keeps_its_unwinder(const struct library *program);

/* A run path that would win over LD_LIBRARY_PATH. */
bool program_finds_rival(const struct libraries *libraries);

/* A program that the loader would refuse to start on the drop-in. */
bool program_needs_newer(const struct libraries *libraries, const struct elf *drop_in);
