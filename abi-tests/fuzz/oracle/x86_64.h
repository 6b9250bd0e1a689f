/* All that the sweep knows of x86-64. */
#pragma once

#define SWEPT_MACHINE EM_X86_64

/* readelf's name for each register, in uncoil's order. It calls the return column "ra". */
#define READELF_NAMES                                                                              \
  "rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12", "r13",  \
      "r14", "r15", "rip"
