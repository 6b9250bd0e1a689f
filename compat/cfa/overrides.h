/* What the user has said about _Unwind_GetCFA: by uncoil_set_cfa_convention, and by UNCOIL_CFA. */
#pragma once

#include "compat/cfa/cfa_choice.h"

/* Zero once the environment is known to be silent, until a function is registered. */
extern HIDDEN _Atomic uint32_t cfa_override_sources;

/* What has been said of the code at `caller`, while `callback` is being called. */
struct cfa_facts cfa_overrides(uint64_t callback, uint64_t caller);
