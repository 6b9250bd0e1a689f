/* All that the sweep knows of AArch64. Its stack has no signatures, so it needs a CPU that ignores them. */
#pragma once

#define SWEPT_MACHINE EM_AARCH64

/* readelf's name for each register, in uncoil's order. It calls the return column "ra". */
#define READELF_NAMES                                                                              \
  "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",   \
      "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",   \
      "x28", "x29", "x30", "sp", "pc", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15"
