/* The part of nongnu libunwind's interface that belongs to AArch64. Include <libunwind.h>. */
#ifndef UNCOIL_LIBUNWIND_CPU_H
#define UNCOIL_LIBUNWIND_CPU_H

#include <ucontext.h>

#define UNW_TARGET aarch64
#define UNW_TARGET_AARCH64 1

/* A function's symbol has one of two prefixes. */
#define UNW_OBJ(name) _ULaarch64_##name
#define UNW_ARCH_OBJ(name) _Uaarch64_##name

/* The size of a cursor, in words. */
#define UNW_TDEP_CURSOR_LEN 250
/* How many registers, from UNW_REG_EH on, carry a landing pad's arguments. */
#define UNW_NUM_EH_REGS 4

/* DWARF's numbers. Of the vector registers, the low halves of V8 to V15 can be read and set. */
/* clang-format off */
typedef enum {
  UNW_AARCH64_X0, UNW_AARCH64_X1, UNW_AARCH64_X2, UNW_AARCH64_X3, UNW_AARCH64_X4,
  UNW_AARCH64_X5, UNW_AARCH64_X6, UNW_AARCH64_X7, UNW_AARCH64_X8, UNW_AARCH64_X9,
  UNW_AARCH64_X10, UNW_AARCH64_X11, UNW_AARCH64_X12, UNW_AARCH64_X13, UNW_AARCH64_X14,
  UNW_AARCH64_X15, UNW_AARCH64_X16, UNW_AARCH64_X17, UNW_AARCH64_X18, UNW_AARCH64_X19,
  UNW_AARCH64_X20, UNW_AARCH64_X21, UNW_AARCH64_X22, UNW_AARCH64_X23, UNW_AARCH64_X24,
  UNW_AARCH64_X25, UNW_AARCH64_X26, UNW_AARCH64_X27, UNW_AARCH64_X28, UNW_AARCH64_X29,
  UNW_AARCH64_X30,
  UNW_AARCH64_SP, UNW_AARCH64_PC, UNW_AARCH64_PSTATE,
  UNW_AARCH64_V0 = 64,
  UNW_AARCH64_V1, UNW_AARCH64_V2, UNW_AARCH64_V3, UNW_AARCH64_V4, UNW_AARCH64_V5,
  UNW_AARCH64_V6, UNW_AARCH64_V7, UNW_AARCH64_V8, UNW_AARCH64_V9, UNW_AARCH64_V10,
  UNW_AARCH64_V11, UNW_AARCH64_V12, UNW_AARCH64_V13, UNW_AARCH64_V14, UNW_AARCH64_V15,
  UNW_AARCH64_V16, UNW_AARCH64_V17, UNW_AARCH64_V18, UNW_AARCH64_V19, UNW_AARCH64_V20,
  UNW_AARCH64_V21, UNW_AARCH64_V22, UNW_AARCH64_V23, UNW_AARCH64_V24, UNW_AARCH64_V25,
  UNW_AARCH64_V26, UNW_AARCH64_V27, UNW_AARCH64_V28, UNW_AARCH64_V29, UNW_AARCH64_V30,
  UNW_AARCH64_V31,
  UNW_AARCH64_FPSR, UNW_AARCH64_FPCR,
  UNW_AARCH64_CFA = UNW_AARCH64_SP,

  UNW_TDEP_IP = UNW_AARCH64_X30, /* So that number gives the program counter. */
  UNW_TDEP_SP = UNW_AARCH64_SP,
  UNW_TDEP_EH = UNW_AARCH64_X0,
  UNW_TDEP_LAST_REG = UNW_AARCH64_FPCR
} aarch64_regnum_t;
/* clang-format on */

/* nongnu's own is the first 992 bytes of this, and is enough. */
typedef ucontext_t unw_context_t;
typedef long double unw_fpreg_t;

#ifdef __cplusplus
extern "C" {
#endif

/* Saves the caller's registers, and returns 0. Unlike getcontext, it makes no system call. */
#define unw_getcontext _Uaarch64_getcontext
int unw_getcontext(unw_context_t *context);

#ifdef __cplusplus
}
#endif
#endif
