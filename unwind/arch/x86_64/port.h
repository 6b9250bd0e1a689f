/* What cpu.h includes for x86-64. */
#pragma once

#define WALK_BYTES 464

#ifdef __ASSEMBLER__
#include "unwind/arch/x86_64/macros.h"
#else
#include "unwind/arch/x86_64/kernel.h"
#include "unwind/arch/x86_64/registers.h"
#include "unwind/arch/x86_64/shape.h"
#endif
