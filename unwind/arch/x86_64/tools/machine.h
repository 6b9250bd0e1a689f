/* What tools.h includes for x86-64. */
#pragma once

#include <elf.h>

#define MACHINE_NAME "x86-64"

enum {
  RELOCATION_RELATIVE = R_X86_64_RELATIVE,
  RELOCATION_JUMP_SLOT = R_X86_64_JUMP_SLOT,
  RELOCATION_GLOBAL_DATA = R_X86_64_GLOB_DAT,
};
