/* The _Unwind_* interface, with what LLVM libunwind's <unwind.h> adds to the compilers'. */
#ifndef UNCOIL_LLVM_UNWIND_H
#define UNCOIL_LLVM_UNWIND_H

/* clang's own header may have come first, and declares the same. */
#ifndef __CLANG_UNWIND_H
#include "__libunwind_config.h"
#include "unwind_itanium.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct _Unwind_Context _Unwind_Context;
typedef struct _Unwind_Exception _Unwind_Exception;

struct dwarf_eh_bases {
  uintptr_t tbase, dbase; /* The bases that the table was registered with. */
  uintptr_t func;         /* Where the FDE's code starts. */
};

/* The FDE that covers an address, or null. */
const void *_Unwind_Find_FDE(const void *address, struct dwarf_eh_bases *bases);

/* Add and remove the unwind table of generated code. */
void __register_frame(const void *table);
void __deregister_frame(const void *table);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
#endif
