#include "unwind/core/walk/walk.h"

#include "unwind/core/base/settings.h"
#include "unwind/core/base/system.h"
#include "unwind/core/stack/other_stacks.h"
#include "unwind/core/step/local_caller.h"
#include "unwind/core/step/signal_frame.h"
#include "unwind/core/walk/capture.h"
#include "unwind/core/walk/log.h"

_Static_assert(offsetof(struct walk, registers.value) == 0, "capture.h");
_Static_assert(offsetof(struct walk, shadow_stack) == WALK_SHADOW_STACK, "capture.h");
_Static_assert(sizeof(struct walk) == WALK_BYTES && WALK_BYTES < WALK_FRAME_BYTES &&
                   WALK_FRAME_BYTES % 16 == 8,
               "capture.h");

static bool knows_call_registers(const struct walk *walk) {
  return (walk->registers.known & CALL_REGISTERS) == CALL_REGISTERS;
}

static bool is_at_call(const struct walk *walk) {
  return (walk->registers.known & ALL_REGISTERS) == CALL_REGISTERS &&
         walk->registers.interrupted == 0 && walk->cfa_gap == 0;
}

static void update_stack_limit(struct walk *walk) {
  walk->stack_limit =
      is_at_call(walk) ? stack_running_limit(walk_sp(walk) - DEEPEST_SLOT_BYTES) : 0;
}

void walk_begin_anywhere(struct walk *walk) {
  walk->shadow_stack = 0;
  walk_reset(walk, 0);
  proofs_init(&walk->proofs);
  update_stack_limit(walk);
}

/* With one check for all of it, unless it lies below `limit`. */
static bool load_ucontext(uint64_t ucontext, uint64_t limit, uncoil_registers *registers) {
  const uint64_t end = place_in_ucontext(ucontext, UNCOIL_RIP) + SLOT_BYTES;
  if (end - 1 >= limit) {
    if (stack_check(ucontext, end) == 0)
      return false;
    if (stack_known_top(ucontext) == 0)
      other_stacks_note_signal(ucontext, end);
  }
#pragma GCC unroll 17
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    registers->value[number] = load_word(place_in_ucontext(ucontext, number));
  registers->known = ALL_REGISTERS;
  registers->interrupted = 1;
  return true;
}

bool walk_begin_at_signal(struct walk *walk, const void *ucontext) {
  if (!load_ucontext(address_of(ucontext), 0, &walk->registers))
    return false;
  walk_begin_anywhere(walk);
  return true;
}

ALWAYS_INLINE uncoil_status find_site(struct walk *walk) {
  const uint64_t key = lookup_address(&walk->registers) + 1;
  if (key == 0)
    return walk->registers.interrupted == 0 ? UNCOIL_END_OF_STACK : UNCOIL_NO_TABLE;
  struct ring_entry *entry = site_recall(key, &walk->proofs, &walk->site);
  if (entry != NULL) {
    walk->entry = entry;
    return UNCOIL_OK;
  }
  const uncoil_status status =
      site_learn(&walk->registers, &walk->proofs, &walk->site, &walk->entry);
  if (UNLIKELY(setting_is_on(SETTING_LOG)))
    log_frame(walk, status);
  if (UNLIKELY(status == UNCOIL_NO_TABLE && walk->one_stack_limit != 0) &&
      code_starts_fiber(&probed_memory, walk_ip(walk)))
    walk_ended_well(walk);
  return status;
}

uncoil_status walk_describe_any(struct walk *walk) {
  const uncoil_status status = find_site(walk);
  /* At an interrupted address the stock personalities differ: libstdc++'s looks up the address, and
     libc++abi's the byte before. So nothing is predicted there. */
  if (UNLIKELY(walk->registers.interrupted != 0) && status == UNCOIL_OK &&
      walk->site.personality != 0)
    walk->site.shape = (walk->site.shape & ~(uint64_t)(SITE_CLEANUP | SITE_CLAUSES)) | SITE_ASK;
  return status;
}

uncoil_status walk_move_to(struct walk *walk, const struct caller *caller) {
  const uncoil_status status = progress_check(&walk->guard, &walk->registers, caller);
  if (status != UNCOIL_OK)
    return status;
  walk->registers = caller->registers;
  walk->cfa_gap = caller->cfa - walk_sp(walk);
  walk->depth++;
  update_stack_limit(walk);
  return UNCOIL_OK;
}

static bool has_simple_cfa(const struct walk *walk) {
  return (walk->site.shape & (SITE_COMPLEX | SITE_SIGNAL)) == 0 && knows_call_registers(walk);
}

static uint64_t simple_cfa(const struct walk *walk) {
  return shape_cfa(walk->site.shape, walk->site.cfa_offset, walk_sp(walk),
                   walk->registers.value[UNCOIL_RBP]);
}

static NOINLINE uncoil_status step_by_caller(struct walk *walk, uint64_t *saved_at,
                                             uncoil_found_by *found_by) {
  const uint64_t sp = walk_sp(walk);
  struct readable_range *known = &walk->last_checked;
  if (walk->stack_limit != 0 || known->high == 0)
    *known = (struct readable_range){sp - (DEEPEST_SLOT_BYTES - SLOT_BYTES), walk->stack_limit};
  struct caller caller;
  uncoil_status status = UNCOIL_OK;
  if ((walk->site.shape & (SITE_SIGNAL | SITE_COMPLEX)) == SITE_SIGNAL &&
      load_ucontext(sp, walk->stack_limit, &caller.registers))
    caller_in_ucontext(sp, &caller, saved_at);
  else
    status = local_caller_with_slots(&walk->registers, &(struct memory){checked_memory.read, known},
                                     &caller, saved_at);
  if (status != UNCOIL_OK)
    return status;
  if (found_by != NULL)
    *found_by = caller.found_by;
  if ((status = walk_move_to(walk, &caller)) != UNCOIL_OK)
    return status;
  /* On a fiber, what this step knew or probed may be all that is known. */
  if (walk->stack_limit == 0 && is_at_call(walk) && walk_sp(walk) <= known->high &&
      walk_sp(walk) >= known->low + (DEEPEST_SLOT_BYTES - SLOT_BYTES))
    walk->stack_limit = known->high;
  return UNCOIL_OK;
}

/* The new stack limit if the slots below `cfa` are readable, or 0. Probes only their pages. */
static uint64_t check_slots(struct walk *walk, uint64_t cfa) {
  const uint64_t old_limit = walk->stack_limit;
  const uint64_t low = cfa - DEEPEST_SLOT_BYTES;
  if (cfa <= old_limit)
    return old_limit;
  if (old_limit == 0 && cfa <= walk->last_checked.high && low >= walk->last_checked.low &&
      low < cfa)
    return walk->last_checked.high;
  const uint64_t limit = stack_check(low > old_limit ? low : old_limit, cfa);
  if (limit != 0 && walk->registers.interrupted != 0) {
    /* The thread was running here when the signal came, so it is as if the walk began here. */
    walk->stack_start = cfa - SLOT_BYTES;
    walk->one_stack_limit = 0;
    return stack_limit_at(walk->stack_start);
  }
  if (limit > old_limit && step_keeps_stack(walk->site.shape, old_limit, low) &&
      walk_is_on_first_stack(walk, old_limit))
    walk->one_stack_limit = limit;
  return limit;
}

uncoil_status walk_step_any(struct walk *walk, uint64_t *saved_at, uncoil_found_by *found_by) {
  if (!has_simple_cfa(walk))
    return step_by_caller(walk, saved_at, found_by);
  const uint64_t cfa = simple_cfa(walk);
  if ((walk->site.shape & SITE_OUTERMOST) != 0) {
    walk_ended_well(walk);
    walk->registers.value[UNCOIL_RIP] = 0;
    walk->registers.value[UNCOIL_RSP] = cfa;
    walk->stack_limit = 0;
    walk->depth++;
  } else {
    const bool rises = cfa > walk_sp(walk) && cfa - walk_sp(walk) >= SLOT_BYTES;
    const uint64_t limit = rises ? check_slots(walk, cfa) : 0;
    if (limit == 0)
      return step_by_caller(walk, saved_at, found_by);
    walk_pop(walk, walk->site.shape, cfa, saved_at);
    walk->stack_limit = limit;
  }
  walk->registers.known = CALL_REGISTERS | carried_on(&walk->registers);
  walk->registers.interrupted = 0;
  walk->cfa_gap = 0;
  if (found_by != NULL)
    *found_by = UNCOIL_FOUND_BY_TABLE;
  return UNCOIL_OK;
}

void walk_found_handler(const struct walk *walk) {
  enum { MAX_PROBED_BYTES = 64 * PAGE_BYTES };
  walk_ended_well(walk);
  /* Large frames that are found by %rbp leave gaps, which are the same stack's if they can be read. */
  const uint64_t proved = stack_limit_at(walk->stack_start);
  if (walk->stack_limit - proved - 1 < MAX_PROBED_BYTES && !setting_is_on(SETTING_CACHE_OFF) &&
      system_range_is_readable(proved, walk->stack_limit - proved))
    stack_remember_fiber(walk->stack_start, walk->stack_limit);
}

uint64_t walk_cfa(const struct walk *walk) {
  if (has_simple_cfa(walk))
    return simple_cfa(walk);
  struct caller caller;
  local_caller(&walk->registers, &checked_memory, &caller);
  return caller.cfa;
}
