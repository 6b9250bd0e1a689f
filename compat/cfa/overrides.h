/* What the user has said about _Unwind_GetCFA: by uncoil_set_cfa_convention, and by UNCOIL_CFA. */
#pragma once

#include <stdatomic.h>

#include "uncoil.h"
#include "unwind/core/base/compiler.h"

/* Zero once the environment is known to be silent, until a function is registered. */
extern HIDDEN _Atomic uint32_t cfa_override_sources;

/* The convention for code at `caller` while `callback` is being called, or UNCOIL_CFA_DEFAULT. */
uncoil_cfa_convention cfa_override(uint64_t callback, uint64_t caller);
