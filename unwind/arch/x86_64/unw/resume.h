#pragma once

#include "unwind/libc/gnu_source.h"

#include <ucontext.h>

/* As resume_frame, for a context that the kernel did not make. It may change the context. */
void resume_context(ucontext_t *context);
