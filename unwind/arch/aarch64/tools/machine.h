/* What tools.h includes for AArch64. */
#pragma once

#include <elf.h>

#define MACHINE_NAME "AArch64"

enum {
  RELOCATION_RELATIVE = R_AARCH64_RELATIVE,
  RELOCATION_JUMP_SLOT = R_AARCH64_JUMP_SLOT,
  RELOCATION_GLOBAL_DATA = R_AARCH64_GLOB_DAT,
};
