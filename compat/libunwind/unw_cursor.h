/* What an unw_cursor_t holds. Programs copy it, so it has no pointer into itself. */
#pragma once

#include <stdatomic.h>

#include "compat/libunwind/unw_abi.h"
#include "unwind/core/dwarf/frame.h"
#include "unwind/trace/services.h"

struct __attribute__((may_alias)) unw_cursor {
  union {
    uncoil_cursor inner;
    uncoil_registers frame;
  };
  uint64_t saved_at[UNCOIL_REGISTER_COUNT];
  const ucontext_t *signal; /* The last context made by the kernel that it has passed, or null. */
  uint64_t args_size;       /* Once %rip has been set: what a landing pad expects to be popped. */
  bool has_stepped;
  bool has_new_ip;
  bool is_signal_frame;
  bool is_past_end;
};

_Static_assert(sizeof(struct unw_cursor) <= UNW_CURSOR_BYTES, "it must fit an unw_cursor_t");

/* There is one, for this process. */
struct unw_addr_space {
  atomic_bool is_uncached; /* Relaxed: it guards no data. */
};

extern HIDDEN struct unw_addr_space local_space;

/* The error for a status other than UNCOIL_OK, negated. */
int unw_error_of(uncoil_status status);
