/* What the builder needs of the CPU. The folder jit/ of a port defines this, and the calls of
   uncoil/jit.h that describe changes to a frame. */
#pragma once

#include "unwind/core/base/compiler.h"

struct jit_machine {
  uint16_t elf_machine;
  /* How far the CFA is above the stack pointer as a function begins, and the call frame instructions
     that say so. */
  uint8_t first_depth;
  uint8_t first_rules[8], first_rules_size;
  /* The distances from the thread pointer at which static thread-local storage can lie. */
  int64_t lowest_tls, highest_tls;
};

extern HIDDEN const struct jit_machine jit_machine;
