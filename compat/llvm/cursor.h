/* What an unw_cursor_t holds. It has no room for an uncoil_cursor, so each step makes one. */
#pragma once

#include "compat/unw/layer.h"
#include "unwind/arch/llvm.h"

struct __attribute__((may_alias)) llvm_cursor {
  struct cursor_bookmark place;
  bool is_signal_frame;
};

_Static_assert(sizeof(struct llvm_cursor) <= sizeof(unw_cursor_t), "programs allocate it");

static inline struct llvm_cursor *inside(unw_cursor_t *cursor) {
  return (struct llvm_cursor *)cursor;
}

static inline uncoil_registers *frame_of(unw_cursor_t *cursor) {
  return &inside(cursor)->place.registers;
}

/* Follows a function's definition. LLVM's archive has each under a second name, and some
   runtimes that are linked with it call those. */
#define ALSO_WITH_UNDERSCORES(name)                                                                \
  extern __typeof__(name) __##name __attribute__((alias(#name), visibility("default")))
