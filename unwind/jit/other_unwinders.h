/* A JIT may be a library in a program that throws, or cancels threads, with another unwinder. Those
   that cannot see our registry are given each built function's FDE by their __register_frame.
   None of this may be called with the registry's lock held: it uses the loader. */
#pragma once

#include "unwind/core/base/compiler.h"

/* The library that libc opens to cancel threads with, or null. From jit/ in the C library's folder. */
extern HIDDEN const char *const libc_unwinder_name;

/* Whether there are any. The first call finds out, and the answer never changes. */
bool other_unwinders_exist(void);

/* The FDE must be followed by a zero length. */
void other_unwinders_add(const void *fde);
void other_unwinders_remove(const void *fde);
