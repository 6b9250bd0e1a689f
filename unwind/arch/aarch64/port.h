/* What cpu.h includes for AArch64. */
#pragma once

#define WALK_BYTES 688

#ifdef __ASSEMBLER__
#include "unwind/arch/aarch64/macros.h"
#else
#include "unwind/arch/aarch64/kernel.h"
#include "unwind/arch/aarch64/registers.h"
#include "unwind/arch/aarch64/shape.h"
#endif
