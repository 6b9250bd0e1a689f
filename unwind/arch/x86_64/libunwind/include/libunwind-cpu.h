/* The part of nongnu libunwind's interface that belongs to x86-64. Include <libunwind.h>. */
#ifndef UNCOIL_LIBUNWIND_CPU_H
#define UNCOIL_LIBUNWIND_CPU_H

#include <ucontext.h>

#define UNW_TARGET x86_64
#define UNW_TARGET_X86_64 1

/* A function's symbol has one of two prefixes. */
#define UNW_OBJ(name) _ULx86_64_##name
#define UNW_ARCH_OBJ(name) _Ux86_64_##name

/* The size of a cursor, in words. */
#define UNW_TDEP_CURSOR_LEN 127
/* How many registers, from UNW_REG_EH on, carry a landing pad's arguments. */
#define UNW_NUM_EH_REGS 2

/* The psABI's DWARF numbers. */
typedef enum {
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
  UNW_X86_64_CFA, /* Another name for %rsp, which can only be read. */

  UNW_TDEP_IP = UNW_X86_64_RIP,
  UNW_TDEP_SP = UNW_X86_64_RSP,
  UNW_TDEP_BP = UNW_X86_64_RBP,
  UNW_TDEP_EH = UNW_X86_64_RAX,
  UNW_TDEP_LAST_REG = UNW_X86_64_RIP
} x86_64_regnum_t;

typedef ucontext_t unw_context_t;
typedef long double unw_fpreg_t;

#ifdef __cplusplus
extern "C" {
#endif

/* Saves the caller's registers, and returns 0. Unlike getcontext, it makes no system call. */
#define unw_getcontext _Ux86_64_getcontext
int unw_getcontext(unw_context_t *context);

#ifdef __cplusplus
}
#endif
#endif
