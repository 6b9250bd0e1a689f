/* Picks the CPU's part of the LLVM layer. x86_64/llvm/ and x86_64/unw/ show what a port defines. */
#pragma once

#if defined(__x86_64__)
#include "unwind/arch/x86_64/llvm/cpu.h"
#elif defined(__aarch64__)
#include "unwind/arch/aarch64/llvm/cpu.h"
#endif
