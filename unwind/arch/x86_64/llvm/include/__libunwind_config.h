/* The part of LLVM libunwind's interface that belongs to x86-64. Include <libunwind.h>. */
#ifndef UNCOIL_LLVM_LIBUNWIND_CONFIG_H
#define UNCOIL_LLVM_LIBUNWIND_CONFIG_H

/* Programs tell LLVM's interface from nongnu's by this name. */
#define _LIBUNWIND_VERSION 15000
#define _LIBUNWIND_TARGET_X86_64 1

/* In words. They are the least that a program compiled with LLVM's own headers may give. */
#define _LIBUNWIND_CONTEXT_SIZE 21
#define _LIBUNWIND_CURSOR_SIZE 33

#define _LIBUNWIND_HIGHEST_DWARF_REGISTER 32

/* The psABI's DWARF numbers. The vector registers have names, but cannot be read or set. */
enum {
  UNW_X86_64_RAX,
  UNW_X86_64_RDX,
  UNW_X86_64_RCX,
  UNW_X86_64_RBX,
  UNW_X86_64_RSI,
  UNW_X86_64_RDI,
  UNW_X86_64_RBP,
  UNW_X86_64_RSP,
  UNW_X86_64_R8,
  UNW_X86_64_R9,
  UNW_X86_64_R10,
  UNW_X86_64_R11,
  UNW_X86_64_R12,
  UNW_X86_64_R13,
  UNW_X86_64_R14,
  UNW_X86_64_R15,
  UNW_X86_64_RIP,
  UNW_X86_64_XMM0,
  UNW_X86_64_XMM1,
  UNW_X86_64_XMM2,
  UNW_X86_64_XMM3,
  UNW_X86_64_XMM4,
  UNW_X86_64_XMM5,
  UNW_X86_64_XMM6,
  UNW_X86_64_XMM7,
  UNW_X86_64_XMM8,
  UNW_X86_64_XMM9,
  UNW_X86_64_XMM10,
  UNW_X86_64_XMM11,
  UNW_X86_64_XMM12,
  UNW_X86_64_XMM13,
  UNW_X86_64_XMM14,
  UNW_X86_64_XMM15
};

#endif
