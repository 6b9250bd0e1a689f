/* Picks the CPU's part of the nongnu layer. x86_64/libunwind/ and x86_64/unw/ show what a port defines. */
#pragma once

#if defined(__x86_64__)
#include "unwind/arch/x86_64/libunwind/cpu.h"
#elif defined(__aarch64__)
#include "unwind/arch/aarch64/libunwind/cpu.h"
#endif
