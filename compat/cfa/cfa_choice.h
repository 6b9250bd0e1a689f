/* Which meaning of _Unwind_GetCFA a caller gets. The unwinder gathers the facts at run time, and
   `uncoil inspect` from files. */
#pragma once

#include "unwind/arch/cpu.h"
#include "unwind/include/uncoil.h"

/* What code gets for being linked with libuncoil. */
#define LINKED_CFA (HAS_PSABI_CFA ? UNCOIL_CFA_PSABI : UNCOIL_CFA_GCC)

/* UNCOIL_CFA_DEFAULT stands for "nothing was said". */
struct cfa_facts {
  uncoil_cfa_convention registered;  /* By uncoil_set_cfa_convention, for the callback. */
  uncoil_cfa_convention for_file;    /* By UNCOIL_CFA, for the caller's file or the callback's. */
  uncoil_cfa_convention for_process; /* By UNCOIL_CFA. */
  bool is_luajit;                  /* The callback is the personality of a LuaJIT linked with us. */
  uncoil_cfa_convention built_for; /* By the version of the symbol that the caller uses. */
};

/* From overrides.c: what has been said of the code at `caller`, while `callback` is being called. */
struct cfa_facts cfa_overrides(uint64_t callback, uint64_t caller);

/* Zero once the environment is known to be silent, until a function is registered. */
extern HIDDEN _Atomic uint32_t cfa_override_sources;

struct cfa_choice {
  uncoil_cfa_convention convention;
  enum { CFA_AS_REGISTERED, CFA_FOR_FILE, CFA_FOR_PROCESS, CFA_FOR_LUAJIT, CFA_AS_BUILT } reason;
};

static inline struct cfa_choice cfa_choose(const struct cfa_facts *facts) {
  if (facts->registered != UNCOIL_CFA_DEFAULT)
    return (struct cfa_choice){facts->registered, CFA_AS_REGISTERED};
  if (facts->for_file != UNCOIL_CFA_DEFAULT)
    return (struct cfa_choice){facts->for_file, CFA_FOR_FILE};
  if (facts->for_process != UNCOIL_CFA_DEFAULT)
    return (struct cfa_choice){facts->for_process, CFA_FOR_PROCESS};
  if (facts->is_luajit && facts->built_for == UNCOIL_CFA_PSABI)
    return (struct cfa_choice){UNCOIL_CFA_GCC, CFA_FOR_LUAJIT};
  return (struct cfa_choice){facts->built_for, CFA_AS_BUILT};
}
