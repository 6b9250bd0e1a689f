/* What an unw_cursor_t holds. Programs copy it, so it has no pointer into itself. */
#pragma once

#include "unwind/libc/gnu_source.h"

#include <stdatomic.h>

#include "compat/unw/layer.h"
#include "unwind/arch/libunwind.h"

struct __attribute__((may_alias)) nongnu_cursor {
  union {
    uncoil_cursor inner;
    uncoil_registers frame;
  };
  uint64_t saved_at[UNCOIL_REGISTER_COUNT];
  const ucontext_t *signal; /* The last context made by the kernel that it has passed, or null. */
  uint64_t args_size;       /* What unw_resume pops: the pushed arguments, for a landing pad. */
  bool has_stepped;
  bool is_moved; /* The program has set this frame's IP or SP, which settled `args_size`. */
  bool is_signal_frame;
  bool is_past_end;
};

_Static_assert(sizeof(struct nongnu_cursor) <= sizeof(unw_cursor_t), "programs allocate it");

static inline struct nongnu_cursor *inside(unw_cursor_t *cursor) {
  return (struct nongnu_cursor *)cursor;
}

/* The address whose function the frame is in, or 0 after the outermost frame. */
static inline uint64_t code_address(const struct nongnu_cursor *cursor) {
  return cursor->is_past_end ? 0 : lookup_address(&cursor->frame);
}

/* There is one, for this process. Its atomics guard no data, so they are relaxed. */
struct unw_addr_space {
  atomic_bool is_uncached;
  _Atomic(unw_iterate_phdr_func_t) own_loader;
};

extern HIDDEN struct unw_addr_space local_space;

/* The error for a status other than UNCOIL_OK, negated. */
int error_of(uncoil_status status);
