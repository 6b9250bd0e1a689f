/* A walk up this thread's stack. The warm path is inline here; all else is in walk.c. */
#pragma once

#include "unwind/core/cache/row_cache.h"
#include "unwind/core/cache/stack_ranges.h"
#include "unwind/core/step/caller.h"

struct walk {
  uncoil_registers registers;
  uint64_t shadow_stack; /* Its pointer where the walk began, or 0. */
  uint64_t callee_cfa;   /* The same as %rsp, unless a rule of the callee's said otherwise. */
  uint64_t depth;        /* Steps taken. */
  /* Everything from %rsp up to here is readable, and the callee-saved registers are known. If
     either is in doubt it is 0, which sends the next step down the slow path. */
  uint64_t stack_limit;
  struct row row; /* Once the frame has been described. */
  struct stamp_memo memo;
  struct progress_guard guard;
};

/* The values that each step waits for, kept where the compiler can hold them in registers. */
struct position {
  uint64_t sp;
  uint64_t key; /* The return address. 0 in an interrupted frame, which needs walk_describe. */
  struct cached_row *last_row; /* The one before the next to try, or null. */
};

ALWAYS_INLINE void walk_mark_as_call(struct walk *walk) {
  walk->registers.known = CALL_REGISTERS;
  walk->registers.interrupted = 0;
}

ALWAYS_INLINE void walk_reset(struct walk *walk) {
  walk->callee_cfa = walk->registers.value[UNCOIL_RSP];
  walk->depth = 0;
  walk->guard.irregular_steps = walk->guard.expression_steps = 0;
  stamp_memo_init(&walk->memo);
}

/* Completes a walk that an entry point's assembly began (layout.h). */
ALWAYS_INLINE struct position walk_begin(struct walk *walk) {
  walk_mark_as_call(walk);
  walk_reset(walk);
  walk->stack_limit = stack_current_range(walk->callee_cfa - sizeof(uint64_t)).high;
  return (struct position){walk->callee_cfa, walk->registers.value[UNCOIL_RIP], NULL};
}

ALWAYS_INLINE void walk_copy(struct walk *to, const struct walk *from) {
  to->registers = from->registers;
  to->shadow_stack = from->shadow_stack;
  to->callee_cfa = from->callee_cfa;
  to->depth = from->depth;
  to->stack_limit = from->stack_limit;
  to->row.shape = from->row.shape;
  to->row.cfa_offset = from->row.cfa_offset;
  to->memo = from->memo;
  to->guard = from->guard;
}

/* Begins a walk at `walk->registers`, which may be anything. */
void walk_begin_anywhere(struct walk *walk);

/* Begins a walk at the instruction that a signal interrupted. False if `ucontext` is unreadable. */
bool walk_begin_at_signal(struct walk *walk, const void *ucontext);

/* Finds the frame's row. UNCOIL_END_OF_STACK if the last step left the outermost frame. */
uncoil_status walk_describe(struct walk *walk);

/* Steps from a described frame, and says how. On failure the walk stays where it is. */
uncoil_status walk_step_slowly(struct walk *walk, uncoil_found_by *found_by);

/* Takes a step that was worked out elsewhere. */
uncoil_status walk_move_to(struct walk *walk, const struct caller *caller);

/* The psABI's CFA of a described frame, or 0. */
uint64_t walk_cfa(const struct walk *walk);

ALWAYS_INLINE struct position walk_position(const struct walk *walk) {
  const uint64_t *value = walk->registers.value;
  return (struct position){value[UNCOIL_RSP],
                           walk->registers.interrupted == 0 ? value[UNCOIL_RIP] : 0, NULL};
}

ALWAYS_INLINE uint64_t stride_cfa(struct stride stride, uint64_t sp, uint64_t rbp) {
  return ((stride.shape & ROW_CFA_FROM_RBP) != 0 ? rbp : sp) + stride.cfa_offset;
}

/* Applies a shape whose slots are known to be readable, and returns the caller's %rip. */
ALWAYS_INLINE uint64_t walk_pop_frame(struct walk *walk, uint64_t shape, uint64_t cfa) {
  uint64_t *value = walk->registers.value;
  const uint64_t ip = load_word(cfa - sizeof(uint64_t));
  /* A slot that holds no register is copied to %rax, which a caller cannot know anyway. */
  uint64_t slot = cfa - FIRST_LISTED_SLOT * sizeof(uint64_t);
  for (uint64_t list = shape >> SHAPE_LIST_SHIFT; list != 0; list >>= LIST_ENTRY_BITS) {
    value[list & LIST_ENTRY_MASK] = load_word(slot);
    slot -= sizeof(uint64_t);
  }
  value[UNCOIL_RIP] = ip;
  value[UNCOIL_RSP] = walk->callee_cfa = cfa;
  walk_mark_as_call(walk);
  walk->depth++;
  return ip;
}

/* The warm step. If it returns false it has done nothing. */
ALWAYS_INLINE bool walk_try_step(struct walk *walk, struct stride stride, struct position *at) {
  const uint64_t cfa = stride_cfa(stride, at->sp, walk->registers.value[UNCOIL_RBP]);
  if (UNLIKELY((stride.shape & (ROW_COMPLEX | ROW_OUTERMOST)) != 0 ||
               cfa - 1 >= walk->stack_limit || cfa < at->sp + shape_depth(stride.shape)))
    return false;
  at->key = walk_pop_frame(walk, stride.shape, cfa);
  at->sp = cfa;
  return true;
}

ALWAYS_INLINE uncoil_status walk_step_from(struct walk *walk, struct stride stride,
                                           struct position *at) {
  if (LIKELY(walk_try_step(walk, stride, at)))
    return UNCOIL_OK;
  walk->row.shape = stride.shape;
  walk->row.cfa_offset = stride.cfa_offset;
  uncoil_found_by found_by;
  const uncoil_status status = walk_step_slowly(walk, &found_by);
  *at = walk_position(walk);
  return status;
}

ALWAYS_INLINE struct stride walk_stride(const struct walk *walk) {
  return (struct stride){walk->row.shape, walk->row.cfa_offset};
}

/* Steps from a described frame to its caller. */
ALWAYS_INLINE uncoil_status walk_step(struct walk *walk, struct position *at) {
  return walk_step_from(walk, walk_stride(walk), at);
}

/* Describes the first frame, from this one outwards, whose row has one of the `wanted` flags. */
ALWAYS_INLINE uncoil_status walk_seek(struct walk *walk, uint32_t wanted, struct position *at) {
  for (uncoil_status status;;) {
    struct stride stride;
    at->last_row = row_cache_guess(at->last_row, at->key);
    if (UNLIKELY(!row_cache_try(at->last_row, at->key, &walk->memo, wanted, &stride, &walk->row))) {
      if ((status = walk_describe(walk)) != UNCOIL_OK)
        return status;
      stride = walk_stride(walk);
      at->last_row = walk->row.cached;
    } else if (wanted == ROW_ASK) {
      cached_row_prefetch_cleanup(at->last_row, at->key);
    }
    if (wanted == ROW_ANY || (stride.shape & wanted) != 0) {
      walk->row.shape = stride.shape;
      walk->row.cfa_offset = stride.cfa_offset;
      return UNCOIL_OK;
    }
    if (UNLIKELY((status = walk_step_from(walk, stride, at)) != UNCOIL_OK))
      return status;
  }
}

/* Whether a walk that stopped for this reason has simply run out of frames. */
static inline bool is_end_of_frames(uncoil_status status) {
  return status == UNCOIL_END_OF_STACK || status == UNCOIL_NO_TABLE || status == UNCOIL_BAD_ADDRESS;
}

__attribute__((noreturn)) void land(const uint64_t *values, uint64_t sp, uint64_t ip,
                                    uint64_t shadow_stack);

/* Goes on at `ip` in the described frame, with registers from `values`, by DWARF number. */
__attribute__((noreturn)) ALWAYS_INLINE void
walk_land(const struct walk *walk, const uint64_t *values, uint64_t sp, uint64_t ip) {
  /* A branch, so that all that follows the landing need not wait for this row to load. */
  if (UNLIKELY(walk->row.args_size != 0)) {
    sp += walk->row.args_size;
    __asm__ volatile("" : "+r"(sp));
  }
  /* The shadow stack has an entry for the call into the unwinder, and one for each step. That holds
     for signal frames too: the kernel pushes the trampoline's address and a token. */
  land(values, sp, ip, walk->shadow_stack + (walk->depth + 1) * sizeof(uint64_t));
}
