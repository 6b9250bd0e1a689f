/* What uncoil offers beyond the ABI's _Unwind_* functions. Usable with any <unwind.h>. */
#ifndef UNCOIL_H
#define UNCOIL_H

#include <stdbool.h>
#include <stdint.h>

#include "uncoil/status.h"
#include "uncoil/trace.h"

#define UNCOIL_VERSION "0.3.0"

#ifdef __cplusplus
extern "C" {
#endif

struct _Unwind_Context;

/* Whether the throws of the program or library that calls this reach uncoil. That is false, though
   uncoil is loaded, if the caller has its own C++ runtime and unwinder linked in, or if its shared
   runtime is bound to another unwinder. A caller that throws nothing gets the program's answer.
   Cannot fail. It is safe in a signal handler ("signal-safe"), but it may take the loader's lock in
   a library that dlopen loaded, or in a file that is linked with an archive of uncoil. */
bool uncoil_is_active(void);

/* The canonical frame address (CFA) identifies a frame, and _Unwind_GetCFA has two meanings for it:
   see compat/README.md. These give one meaning each, whatever the settings. That of the processor's
   ABI (psABI) is the stack pointer in the caller of the context's frame, or 0 if no unwind table
   gives it. GCC's is the stack pointer in the frame itself. Both accept libgcc's contexts too.
   Signal-safe. */
uintptr_t uncoil_cfa_psabi(struct _Unwind_Context *context);
uintptr_t uncoil_cfa_gcc(struct _Unwind_Context *context);

typedef enum uncoil_cfa_convention {
  UNCOIL_CFA_DEFAULT = 0,
  UNCOIL_CFA_PSABI = 1,
  UNCOIL_CFA_GCC = 2
} uncoil_cfa_convention;

/* Cast a personality routine, or a callback of _Unwind_ForcedUnwind or _Unwind_Backtrace, to this. */
typedef void (*uncoil_callback)(void);

/* Sets what _Unwind_GetCFA means while uncoil is calling `function`. UNCOIL_CFA_DEFAULT forgets the
   function: do that before unloading it. Fails with UNCOIL_INVALID_ARGUMENT, or UNCOIL_NO_MEMORY
   when 256 functions are set. Signal-safe. */
uncoil_status uncoil_set_cfa_convention(uncoil_callback function, uncoil_cfa_convention convention);

typedef enum uncoil_counter {
  UNCOIL_COUNT_THROWS = 0,      /* Throws, rethrows and forced unwinds begun. */
  UNCOIL_COUNT_FRAMES = 1,      /* Steps from a frame to its caller, in throws and backtraces. */
  UNCOIL_COUNT_CACHE_MISSES = 2 /* Addresses that had to be looked up in the tables. */
} uncoil_counter;

/* A count for the whole process. It is 0 unless the process started with UNCOIL_STATS=1, and for an
   unknown counter. Signal-safe. */
uint64_t uncoil_count(uncoil_counter counter);

#ifdef __cplusplus
}
#endif

/* Source written for libgcc keeps its meaning when compiled with -DUNCOIL_GCC_CFA. */
#if defined(UNCOIL_GCC_CFA) && !defined(_Unwind_GetCFA)
#define _Unwind_GetCFA uncoil_cfa_gcc
#endif

#endif
