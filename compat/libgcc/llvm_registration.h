/* A process may have LLVM's libunwind too, and walk with its cursor. We take the calls that would
   have registered code there, so we pass them on. */
#pragma once

#include "unwind/core/base/compiler.h"

/* For __register_frame and its inverse. They should not take the loader's lock each time, so if the
   library is absent at the first FDE, they look no more. */
void llvm_add_fde(const void *fde);
void llvm_remove_fde(const void *fde);
