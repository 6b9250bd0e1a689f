/* What can keep a program from loading uncoil. Each gives a sentence for the user, or null. */
#pragma once

#include "unwind/tools/cli/libraries.h"

/* The program changes privilege, or is for another CPU or C library. */
const char *why_loader_ignores_preload(struct arena *arena, const char *path);

/* The loader will refuse to start the program, since its libgcc_s lacks a version that it needs. */
const char *why_libgcc_is_too_old(struct arena *arena, const struct libraries *libraries);
