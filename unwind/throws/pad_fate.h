/* Where a landing pad's code leads. The tables cannot tell: Clang's for a noexcept function are
   those of catch (...), and GCC's may be those of a cleanup. This only ever informs a report. */
#pragma once

#include "unwind/core/modules/module.h"

enum { SELECTOR_UNKNOWN = INT32_MIN };

struct pad_fate {
  bool terminates;       /* On every path. */
  uint64_t catch_clause; /* The return address of the one call to __cxa_begin_catch, or 0. */
};

/* `selector` is what the pad will get in %rdx. */
struct pad_fate pad_fate_of(const struct module *module, uint64_t pad, int32_t selector);
