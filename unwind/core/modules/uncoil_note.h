/* The ELF notes named "uncoil". They survive stripping, and need no symbol and no constructor.
   Each holds one 32-bit offset, from itself to a structure. Also included from assembly. */
#pragma once

#define NOTE_NAME "uncoil"
/* In every copy of the unwinder: a struct code_index (code_index.h), for other processes to read.
   A change to that layout takes a new type. */
#define NOTE_CODE_INDEX 5
/* In every file linked with -luncoil, or with one of uncoil's archives: a struct anchor. */
#define NOTE_ANCHOR 2
/* The same anchor, if it is long enough to have rust_personality. */
#define NOTE_ANCHOR_WITH_RUST 3
/* In every file whose own copy of the unwinder stands in for another, and so gives GCC's CFA. */
#define NOTE_GCC_CFA 4

#ifdef __ASSEMBLER__
/* clang-format off */
.macro uncoil_note type, target
  .pushsection .note.uncoil, "a", @note
  .balign 4
  .long 7, 4, \type
  .asciz NOTE_NAME
  .balign 4
  .long \target - .
  .popsection
.endm
/* clang-format on */
#else
#include <stdint.h>

/* What the static linker knew. A weak reference that it could not resolve is 0. */
struct anchor {
  uint64_t library;                 /* uncoil_is_active: keeps the library under --as-needed. */
  uint64_t luajit_personality;      /* lj_err_unwind_dwarf, if LuaJIT is linked into this file. */
  uint64_t cxx_personality;         /* __gxx_personality_v0 */
  uint64_t cxx_personality_sibling; /* __cxa_call_unexpected, which the same object file defines. */
  uint64_t cxx_personality_wrapper; /* __wrap___gxx_personality_v0 */
  uint64_t rust_personality;        /* rust_eh_personality */
};
#endif
