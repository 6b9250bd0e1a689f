/* The personality of C compiled with -fexceptions, which has cleanups and no handlers. */
#pragma once

#include "unwind/core/base/compiler.h"

/* This copy's __gcc_personality_v0, whatever that name is bound to. */
uint64_t c_personality_address(void);
