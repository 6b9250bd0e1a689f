/* A walk up this thread's stack. It has two verbs: describe the frame that it is at, and step from
   a described frame to its caller. Each has its usual case inline here, and all else in walk.c. */
#pragma once

#include "unwind/core/cache/site_cache.h"
#include "unwind/core/stack/stack_bounds.h"
#include "unwind/core/step/caller.h"

struct walk {
  uncoil_registers registers; /* The frame. */
  uint64_t shadow_stack;      /* Its pointer where the walk began, or 0. */
  /* All is readable from the deepest slot below %rsp up to here, and the frame is at an ordinary
     call, with every callee-saved register known. If not it is 0, and no inline case applies. */
  uint64_t stack_limit;
  /* Once `stack_limit` has risen by a probe: how far it did so on the stack that the walk began on,
     at `stack_start`. That is 0 in a walk that is not to teach anything. */
  uint64_t one_stack_limit, stack_start;
  struct readable_range last_checked; /* By the last step that was not inline. */
  uint64_t depth;                     /* Steps taken. */
  uint64_t cfa_gap; /* The callee's CFA less %rsp: 0, unless it had a rule for %rsp. */
  struct progress_guard guard;
  struct proofs proofs;
  struct ring_entry *entry; /* The last one used: a hint for finding the next. */
  struct site site;         /* Valid from describing a frame until the next step. */
};

ALWAYS_INLINE uint64_t walk_sp(const struct walk *walk) {
  return walk->registers.value[UNCOIL_RSP];
}

ALWAYS_INLINE uint64_t walk_ip(const struct walk *walk) {
  return walk->registers.value[UNCOIL_RIP];
}

/* GCC's meaning of the CFA. */
ALWAYS_INLINE uint64_t walk_callee_cfa(const struct walk *walk) {
  return walk_sp(walk) + walk->cfa_gap;
}

ALWAYS_INLINE void walk_reset(struct walk *walk, uint64_t stack_limit) {
  walk->stack_limit = stack_limit;
  walk->last_checked.high = walk->one_stack_limit = walk->stack_start = walk->depth =
      walk->cfa_gap = 0;
  walk->guard.irregular_steps = walk->guard.expression_steps = 0;
  walk->entry = ring.entries;
}

/* Leaves the proofs as they are. */
ALWAYS_INLINE void walk_begin_at_call(struct walk *walk, uint64_t stack_limit) {
  walk->registers.known = CALL_REGISTERS;
  walk->registers.interrupted = 0;
  walk_reset(walk, stack_limit);
}

/* Completes a walk that an entry point's assembly began (capture.h). */
ALWAYS_INLINE void walk_begin(struct walk *walk) {
  const uint64_t start = walk_sp(walk) - SLOT_BYTES;
  walk_begin_at_call(walk, stack_limit_at(start));
  walk->stack_start = start;
  proofs_init(&walk->proofs);
}

/* Begins a walk at `walk->registers`, which may be anything. */
void walk_begin_anywhere(struct walk *walk);

/* Begins a walk at the instruction that a signal interrupted. False if `ucontext` is unreadable. */
bool walk_begin_at_signal(struct walk *walk, const void *ucontext);

uncoil_status walk_describe_any(struct walk *walk);

/* Finds the frame's site. UNCOIL_END_OF_STACK if the last step left the outermost frame. */
ALWAYS_INLINE uncoil_status walk_describe(struct walk *walk) {
  const uint64_t key = walk_ip(walk);
  struct ring_entry *entry = ring_guess(walk->entry, key);
  if (UNLIKELY(walk->stack_limit == 0 || !site_read(entry, key, &walk->proofs, &walk->site)))
    return walk_describe_any(walk);
  walk->entry = entry;
  return UNCOIL_OK;
}

/* Whether a frame's CFA is above it, and its slots are known to be readable. */
ALWAYS_INLINE bool frame_is_warm(uint64_t shape, uint64_t sp, uint64_t cfa, uint64_t stack_limit) {
  return LIKELY((shape & SITE_IRREGULAR) == 0 && cfa - 1 < stack_limit && cfa >= sp + SLOT_BYTES);
}

ALWAYS_INLINE void walk_pop(struct walk *walk, uint64_t shape, uint64_t cfa, uint64_t *saved_at) {
  shape_restore(shape, cfa, walk->registers.value, saved_at);
  walk->registers.value[UNCOIL_RSP] = cfa;
  walk->registers.value[UNCOIL_RIP] = load_word(cfa - SLOT_BYTES);
  walk->depth++;
  if (saved_at != NULL)
    saved_at[UNCOIL_RIP] = cfa - SLOT_BYTES;
}

/* Also says how the caller was found, unless `found_by` is null. */
uncoil_status walk_step_any(struct walk *walk, uint64_t *saved_at, uncoil_found_by *found_by);

/* Steps from a described frame to its caller. On failure the walk stays where it is. `saved_at` is
   null, or is kept up to date with the address where each register is saved: 0 for nowhere, and
   junk for %rsp. */
ALWAYS_INLINE uncoil_status walk_step(struct walk *walk, uint64_t *saved_at) {
  const uint64_t shape = walk->site.shape;
  const uint64_t cfa =
      shape_cfa(shape, walk->site.cfa_offset, walk_sp(walk), walk->registers.value[UNCOIL_RBP]);
  if (!frame_is_warm(shape, walk_sp(walk), cfa, walk->stack_limit))
    return walk_step_any(walk, saved_at, NULL);
  walk_pop(walk, shape, cfa, saved_at);
  return UNCOIL_OK;
}

/* By way of %rbp a function can move to another stack, which only a gap before its slots would show. */
ALWAYS_INLINE bool step_keeps_stack(uint64_t shape, uint64_t old_limit, uint64_t lowest_slot) {
  return (shape & SITE_CFA_FROM_RBP) == 0 || page_start(lowest_slot) <= old_limit;
}

/* Whether all from `stack_start` up to `limit` is known to be one stack. */
static inline bool walk_is_on_first_stack(const struct walk *walk, uint64_t limit) {
  return walk->stack_start != 0 &&
         limit == (walk->one_stack_limit != 0 ? walk->one_stack_limit
                                              : stack_limit_at(walk->stack_start));
}

/* For a walk that was not led astray: it has reached its stack's first frame, or a described
   frame where its caller stopped it. */
ALWAYS_INLINE void walk_ended_well(const struct walk *walk) {
  if (UNLIKELY(walk->one_stack_limit != 0))
    stack_remember_fiber(walk->stack_start, walk->one_stack_limit);
}

/* The same for one that has reached a handler, which is surer: the program goes on there. */
void walk_found_handler(const struct walk *walk);

/* Takes a step that was worked out elsewhere. */
uncoil_status walk_move_to(struct walk *walk, const struct caller *caller);

/* The psABI's CFA of a described frame, or 0. */
uint64_t walk_cfa(const struct walk *walk);

/* Whether a walk that stopped for this reason has simply run out of frames. */
static inline bool is_end_of_frames(uncoil_status status) {
  return status == UNCOIL_END_OF_STACK || status == UNCOIL_NO_TABLE || status == UNCOIL_BAD_ADDRESS;
}

/* The shadow stack has an entry for the call into the unwinder, and one for each step. That holds
   for signal frames too: the kernel pushes the trampoline's address and a token. */
ALWAYS_INLINE uint64_t walk_shadow_entry(const struct walk *walk) {
  return walk->shadow_stack + walk->depth * sizeof(uint64_t);
}

/* `shadow_stack` is the pointer that it should have at the pad, or 0 if there is none. */
__attribute__((noreturn)) void land(const uint64_t *values, uint64_t sp, uint64_t ip,
                                    uint64_t shadow_stack);

/* A branch, so that all that follows the landing need not wait for the site to load. */
ALWAYS_INLINE uint64_t sp_at_pad(uint64_t sp, uint64_t args_size) {
  if (UNLIKELY(args_size != 0)) {
    sp += args_size;
    __asm__ volatile("" : "+r"(sp));
  }
  return sp;
}

/* Goes on at `ip` in the described frame, with registers from `values`, by DWARF number. */
__attribute__((noreturn)) ALWAYS_INLINE void walk_land(const struct walk *walk,
                                                       const uint64_t *values, uint64_t ip) {
  land(values, sp_at_pad(values[UNCOIL_RSP], walk->site.args_size), ip,
       walk->shadow_stack == 0 ? 0 : walk_shadow_entry(walk) + sizeof(uint64_t));
}
